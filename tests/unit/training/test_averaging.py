import pytest
import torch
from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader

from comix_pl.training.callbacks import Averaging

pytestmark = pytest.mark.filterwarnings("ignore")


class Climber(LightningModule):
    """Its one weight is 1 after the first update, 2 after the second, and so on."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))
        self.trained = []
        self.validated = []

    def training_step(self, batch):
        self.trained.append(self.weight.item())
        return -self.weight

    def validation_step(self, batch):
        self.validated.append(self.weight.item())

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=1, momentum=1e-20)


def fit(epochs, checkpoint=None):
    module = Climber()
    callbacks = [Averaging(), ModelCheckpoint("saved", "model")]
    quiet = {"logger": False, "enable_progress_bar": False, "num_sanity_val_steps": 0}
    trainer = Trainer(accelerator="cpu", max_epochs=epochs, callbacks=callbacks, **quiet)
    trainer.fit(module, DataLoader([0, 0]), DataLoader([0]), ckpt_path=checkpoint)
    return module


def test_validation_and_the_end_have_the_average_and_training_goes_on_without_it():
    module = fit(2)
    # Updates 1 to 4 count as 1, 4, 10 and 20.
    assert module.validated == pytest.approx([(1 + 8) / 5, (1 + 8 + 30 + 80) / 35])
    assert module.trained == [0, 1, 2, 3]
    assert module.weight.item() == module.validated[-1]


def test_a_checkpoint_from_a_validation_holds_the_average_and_resumes_without_it():
    fit(1)
    assert torch.load("saved/model.ckpt")["state_dict"]["weight"] == pytest.approx(1.8)
    module = fit(2, "saved/model.ckpt")
    assert module.trained == [2, 3]
    assert module.weight.item() == pytest.approx(3.4)
