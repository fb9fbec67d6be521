"""Write synthetic code-mixed text. `method/synthesis.py` has the method."""

from functools import partial

from comix_pl.examples import Parallel
from comix_pl.method.synthesis import Outcome, Synthesizer, cmi_of, collect_sentences
from comix_pl.models.model import Model
from comix_pl.text.pairs import Pair
from comix_pl.training.chain.options import Options
from comix_pl.training.loaders import Chunk
from comix_pl.training.processes import map_across_processes
from comix_pl.training.scoring import Report, evenly_spaced

from ..wsg import WSGOptions
from ..wsg.module import WSGModule
from .datamodule import MixData


class MixModule(WSGModule):
    """Mix parallel text by word alignment, and hand it on with the model, which does not change."""

    data: MixData

    def __init__(self, model: Model, pair: Pair, options: Options) -> None:
        super().__init__(model, pair, WSGOptions(guide="align", use_once=True))

    def check_model(self) -> None:
        """Accept any model. Where it cannot rank words, alignment alone chooses."""

    def on_predict_start(self) -> None:
        data = self.data
        options = data.options
        self._synthesizer = Synthesizer(
            self.model, data.resources.mixer, data.seed, options.variants
        )
        self._outcomes: list[Outcome] = []
        self._tau = options.tau
        if options.cmi is not None:
            self._tau = self._synthesizer.tau_for(options.cmi, [pair for _, pair in data.pairs])

    def predict_step(self, batch: Chunk[tuple[str, Parallel]]) -> list[list[str]]:
        outcomes = map_across_processes(partial(self._synthesizer, tau=self._tau), batch.items)
        self._outcomes += outcomes
        return [[sentence.target for sentence in outcome.sentences] for outcome in outcomes]

    def on_predict_epoch_end(self) -> None:
        sentences = collect_sentences(self._outcomes, self._tau)
        self.generated += sentences
        scores = {
            "made/examples": len(sentences),
            "made/tau": self._tau,
            "made/cmi": cmi_of(sentences),
        }
        samples = [
            {"source": sentence.source, "output": sentence.target}
            for sentence in evenly_spaced(sentences)
        ]
        self.report |= Report(scores, samples=samples)
