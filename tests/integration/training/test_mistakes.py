"""Mistakes are found before anything trains; stale and damaged steps are told from sound ones."""

import os
import shutil
import stat
from pathlib import Path

import pytest
from reading import CASES

from comix_pl.data.annotate import taggers
from comix_pl.runs import Run

QUICK = "--data.tokens=300", "--data.validations=1"
UNTAGGED = f"--parallel={CASES / 'untagged-parallel.tsv'}", "--mirror=mirror"


@pytest.fixture(autouse=True)
def _no_tagger(monkeypatch):
    monkeypatch.setattr(taggers, "train_tagger", lambda *_: pytest.fail("a tagger was trained"))


@pytest.mark.parametrize(
    ("steps", "option", "kind", "message"),
    [
        ("dkga,finetune", "--model.lrr=1", "bart", "no option --model.lrr; it has: refit, lr,"),
        ("dkga,finetune", "--data.max_length=9999", "bart", "the model reads 512"),
        ("dkga,finetune", "--model.select_by=blue", "bart", "unknown validation score"),
        ("dkga,finetune", "--model.stop_accuracy=70", "bart", "is for classifiers"),
        ("dkga,finetune", "--data=nowhere.csv", "bart", "no file or folder"),
        ("dkga,finetune", "--task=sentiment", "bart", "a bart model cannot"),
        ("dkga,phonetic", "--model.scheme=metaphone", "bart", "unknown phonetic scheme"),
        ("dkga,selftrain", "--seed=1", "bart", "must follow a finetune"),
        ("dkga,wsg", "--data.dictionary=nowhere", "bart", "no file or folder"),
        (
            "dkga,mlm:switch",
            f"--data.text={CASES / 'score-ref.txt'}",
            "bert",
            "each word's language",
        ),
        ("dkga,mlm", "--data.tagger=nowhere", "bert", "not a comix model folder"),
        ("dkga,intermediate", "--data.english=nowhere", "bert", "no file or folder"),
        ("dkga,multitask", "--data.translator=./nowhere", "bert", "the translation model"),
        ("dkga,multitask", "--data.english=sample-en", "bert", "{nli: sample-en}"),
        ("dkga,multitask", "--data.max_lengths={qa: 9999}", "bert", "the model reads 512"),
    ],
)
@pytest.mark.parametrize("dry", [[], ["--dry-run"]])
def test_a_mistake_in_the_last_step_stops_the_first(chain, steps, option, kind, message, dry):
    assert message in chain(steps, *UNTAGGED, option, *dry, kind=kind, status=1).err
    assert not Path("runs").exists()


def test_a_gpu_that_only_the_last_step_needs(chain, monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    assert "GPUs" in chain("dkga,finetune", "--trainer.accelerator=cuda", status=1).err
    assert not Path("runs").exists()


def test_a_dry_run_prints_every_setting_and_trains_no_tagger(comix):
    printed = comix("chain", "dkga,finetune", *UNTAGGED, "--model.beams=2", "--dry-run").out
    first, second = printed.split("stale\t")[1:]
    assert "--data.mask_rate=0.4" in first and "--model.beams=2" in second


def test_one_name_serves_a_multitask_step_of_one_task(comix):
    command = "chain", "multitask", "--task=sentiment", "--dry-run"
    assert comix(*command, "--multitask.data.english=sample-en").status == 0


def test_the_chain_none_is_plain_fine_tuning(comix):
    assert comix("chain", "none", "--dry-run").out == comix("chain", "finetune", "--dry-run").out


@pytest.mark.parametrize(("kind", "other"), [("bert", "xlmr"), ("xlmr", "bert")])
def test_a_tokenizer_of_another_model(chain, backbone, kind, other):
    folder = shutil.copytree(backbone(other), Path("mixed"))
    for name in ("config.json", "model.safetensors"):
        shutil.copy(backbone(kind) / name, folder)
    result = chain("finetune", "--task=sentiment", "--backbone", folder, status=1)
    assert "the tokenizer of another model" in result.err


def test_a_label_for_every_row_is_refused_and_many_labels_are_not(chain, comix, write):
    def data(labels):
        rows = (f"baat {n}\tc{n % labels}" for n in range(1200))
        return "--task=sentiment", "--data", write("a.tsv", "\n".join(["text\tlabel", *rows]))

    assert "--columns" in chain("finetune", *data(1200), kind="bert", status=1).err
    folder = chain("finetune", *data(300), *QUICK, "--test-share=0.2", kind="bert")
    run = Run.load(folder)
    counts = [count for row in run.confusion.values() for count in row.values()]
    assert all(counts) and sum(counts) == run.parts["test"]["examples"]


def test_an_intermediate_task_needs_two_labels(chain, write):
    path = write("one.tsv", "".join(f"fine day {n}\tpositive\n" for n in range(20)))
    result = chain(
        "intermediate:english", "--task=sentiment", f"--data.english={path}", kind="bert", status=1
    )
    assert "every training example has the label 'positive'" in result.err


def test_a_stale_seed_is_checked_beside_one_that_is_done(comix, backbone, monkeypatch):
    job = "compare", "none", "--task=sentiment", f"--backbone={backbone('bert')}", *QUICK
    assert comix(*job, "--seeds=2").status == 0
    checked = []
    monkeypatch.setattr(
        "comix_pl.training.assembly.preflight", lambda job, _: checked.append(job.seed)
    )
    assert comix(*job, "--seeds=1 2", "--dry-run").status == 0
    assert checked == [1]


def test_force_trains_again_and_keeps_the_old_model_until_then(chain, logged):
    folder = chain("dkga", *QUICK)
    steps, weights = len(logged), (folder / "model.safetensors").read_bytes()
    assert chain("dkga", *QUICK, "--force") == folder
    assert len(logged) == 2 * steps
    assert (folder / "model.safetensors").read_bytes() == weights
    assert sorted(path.name for path in Path("runs").rglob(".*")) == [".unfinished"]
    assert not list(Path("runs/.unfinished").iterdir())


def zero_half(path):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))


@pytest.mark.parametrize("damage", [zero_half, Path.unlink])
def test_a_damaged_step_is_not_used(chain, comix, backbone, damage):
    folder = chain("dkga", *QUICK)
    damage(folder / "model.safetensors")
    assert "model.safetensors is" in chain("dkga", *QUICK, status=1).err
    assert "is damaged" in chain("finetune", "--from", folder, status=1).err
    command = "chain", "dkga", *QUICK, f"--backbone={backbone()}", "--dry-run"
    assert comix(*command).out.startswith("damaged\t")
    chain("dkga", *QUICK, "--force")
    assert comix(*command).out.startswith("done\t")


def test_zeros_are_found_in_a_folder_without_checksums(comix, write):
    folder = shutil.copytree(CASES.parent / "format-1/sentiment", Path("copy"))
    zero_half(folder / "model.safetensors")
    assert "are all zero" in comix("predict", folder, write("a.txt", "kya")).err


def test_every_file_has_the_mode_that_the_umask_gives(chain):
    earlier = os.umask(0o027)
    try:
        folder = chain("finetune", "--task=ner", *QUICK, kind="bert")
    finally:
        os.umask(earlier)
    assert {stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {0o640}


def test_a_latest_that_cannot_be_a_link_is_kept_and_told_of(chain, write):
    mine = write("runs/latest/notes.txt", "mine")
    assert chain("dkga", *QUICK).is_dir()
    assert "cannot be made a link" in chain.log and mine.exists()


def test_leftovers_are_cleared_and_checkpoints_are_kept(chain, write):
    kept = write("runs/.unfinished/wsg-1/resume.ckpt", "hours of work")
    for name in ("wsg-1/.partial-abcd1234/x", "wsg-1.lock", "wsg-2.lock", "wsg-3/wandb-id"):
        write(f"runs/.unfinished/{name}", "")
    write("data/prepared/.partial-abcd1234/x", "")
    chain("dkga", *QUICK)
    assert sorted(Path("runs/.unfinished").rglob("*")) == [kept.parent, kept]
    assert not [*Path("data").rglob(".partial*"), *Path("data").rglob("*.lock")]
    assert "1 stopped steps" in chain.log
