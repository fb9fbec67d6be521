"""Make a job out of a user's arguments, and bring its chains up to date."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from comix_pl.data.datasets import SAMPLE, is_public
from comix_pl.data.earlier_model import EarlierModel
from comix_pl.data.inputs import Inputs
from comix_pl.data.python_objects import data_name
from comix_pl.data.seen import Seen
from comix_pl.data.shared_text import SharedText
from comix_pl.data.store import Store
from comix_pl.errors import ComixError, choose
from comix_pl.examples import texts_of
from comix_pl.fetching import NotFetched, fetching_nothing, may_fetch
from comix_pl.formats.reading import Reading, ReadingArguments, check_names
from comix_pl.hashing import digest
from comix_pl.hub import find_model
from comix_pl.prediction.tasks.table import DEFAULT_TASK, TASKS
from comix_pl.runs import Run
from comix_pl.text.pairs import DEFAULT_PAIR, Direction, Pair, load_pair
from comix_pl.training.chain.overrides import Override
from comix_pl.training.chain.placement import Placement, Strategy
from comix_pl.training.chain.plan import Job, Step, is_shared, parse_chain, plan, stage_name
from comix_pl.training.chain.profiles import Profile, load_profile
from comix_pl.training.chain.stages import find_stage
from comix_pl.types import Data, Name

log = logging.getLogger(__name__)

# The shared stage is measured to gain on English rows, and on up to so many mixed ones.
MOST_MIXED_ROWS = 3000


class JobArguments(ReadingArguments, total=False):
    """The flags of `comix chain`, with `parent` for `--from`."""

    task: str | None
    data: Data | None
    profile: str | None
    pair: Name | None
    direction: Direction | None
    backbone: Name | None
    parent: Name | None
    parallel: Name | Sequence[Name] | None
    parallel_columns: Sequence[str | int] | None
    parallel_header: bool | None
    parallel_sheet: str | None
    parallel_separator: str | None
    unlabelled: Name | None
    lexicon: str | None
    group_by: Sequence[str] | None
    test_share: float | None
    validation_share: float | None
    seed: int
    runs: Name
    devices: int | None
    strategy: Strategy
    force: bool
    share_texts: bool


def make_job(arguments: JobArguments, chains: Sequence[str]) -> Job:
    """Check a user's arguments, and fill in those left out from the parent model and the profile.

    Args:
        arguments: From the command line or the Python API.
        chains: The chains that will be run, as typed. They may decide the task and the backbone.
    """
    check_names(arguments, JobArguments)
    parent, backbone = _parent_and_backbone(arguments)
    seed = arguments.get("seed", 1)
    if seed < 0:
        raise ComixError("the seed must not be negative")
    test_share = arguments.get("test_share")
    validation_share = arguments.get("validation_share")
    if not all(share is None or 0 < share < 1 for share in (test_share, validation_share)):
        raise ComixError("--test-share and --validation-share must be between 0 and 1")

    task = arguments.get("task") or _default_task(parent, chains)
    choose("task", task, TASKS)
    parent_run = Run.find(parent or "")
    pair = _directed_pair(arguments, task, parent_run)
    store = Store.of(arguments)
    user_data = _user_data_name(arguments.get("data"), task, pair, store)

    profile = load_profile(arguments.get("profile"), task, pair, user_data)
    if parent_run and not parent_run.has_transformer:
        profile = replace(profile, chain="linear")
    parallel = arguments.get("parallel") or []
    corpora = [parallel] if isinstance(parallel, str | os.PathLike) else parallel
    user_corpora = [os.fspath(corpus) for corpus in corpora]
    parallel_reading = Reading.of(arguments, "parallel-")
    unlabelled = arguments.get("unlabelled")
    inputs = Inputs(
        pair=pair,
        store=store,
        data=_default_data(profile, task, pair) if user_data is None else user_data,
        parallel=user_corpora or profile.sets.parallel,
        lexicon=arguments.get("lexicon") or profile.sets.lexicon,
        data_reading=Reading.of(arguments),
        parallel_reading=parallel_reading,
        task=task,
        sets=profile.sets,
        group_by=arguments.get("group_by"),
        test_share=test_share,
        validation_share=validation_share,
        earlier=EarlierModel.find(Path(parent), task) if parent else None,
        unlabelled=os.fspath(unlabelled) if unlabelled else None,
    )

    shared_sets = user_corpora or profile.sets.shared
    shared_text = SharedText(shared_sets, pair, store.shared, parallel_reading)
    # The shared stage is measured to gain only on the profile's backbone.
    may_share = bool(shared_sets) and not (parent or backbone)
    if may_share and "default" in chains and is_shared(parse_chain(profile.chain)[0]):
        may_share = not _has_many_mixed_rows(inputs, shared_text)
    profile = replace(profile, chain=_default_chain(profile, may_share, bool(unlabelled)))

    labels = []
    for chain in chains:
        labels += parse_chain(profile.chain if chain == "default" else chain)
    if unlabelled and "selftrain" not in map(stage_name, labels):
        raise ComixError(
            "UNLABELLED (--unlabelled) is read by the stage selftrain, which this chain lacks. "
            "Leave it out, or use the default chain"
        )
    start = parent or backbone or profile.backbone_for(map(stage_name, labels))
    inputs.seen = Seen.load(Path(start), store)
    if parent_run and not parent_run.inputs["data"]:  # only a shared stage has no task data
        inputs.shared_text = replace(shared_text, names=parent_run.sets)
    elif any(map(is_shared, labels)):
        inputs.shared_text = shared_text
    return Job(
        profile=profile,
        inputs=inputs,
        start=start,
        seed=seed,
        runs=Path(arguments.get("runs", "runs")),
        force=arguments.get("force", False),
        share_texts=arguments.get("share_texts", False),
    )


def _parent_and_backbone(arguments: JobArguments) -> tuple[str | None, str | None]:
    """The parent's folder, fetched if it is on the Hub, and the backbone. At most one is named."""
    parent = arguments.get("parent")
    backbone = arguments.get("backbone")
    if parent and backbone:
        raise ComixError("give a backbone or a parent to start from, not both")
    if parent:
        folder = find_model(parent)
        if not folder.is_dir():
            raise ComixError(f"{folder} is not a model folder")
        return str(folder), None
    if backbone:
        return None, os.path.expanduser(backbone)  # noqa: PTH111 (a hub name is no path)
    return None, None


def _default_task(parent: str | None, chains: Sequence[str]) -> str:
    """The parent's task; or else translation, or nli if a step needs an encoder."""
    parent_run = Run.find(parent) if parent else None
    if parent_run:
        return parent_run.inputs["task"]
    labels = (label for chain in chains if chain != "default" for label in parse_chain(chain))
    needs = {find_stage(stage_name(label)).needs for label in labels}
    return "nli" if "encoder" in needs else DEFAULT_TASK


def _directed_pair(arguments: JobArguments, task: str, parent_run: Run | None) -> Pair:
    """The language pair with its direction. Each is the parent's, unless the user names it."""
    translates = TASKS[task].is_parallel
    default_direction = parent_run.direction if parent_run and translates else "to-mixed"
    directions = {name: name for name in get_args(Direction)}
    direction = choose("direction", arguments.get("direction") or default_direction, directions)
    if direction != "to-mixed" and not translates:
        raise ComixError(f"--direction is for translation, but the task is {task}")

    pair_name = arguments.get("pair")
    if parent_run and not pair_name:
        pair = parent_run.language_pair
    else:
        pair = load_pair(pair_name or DEFAULT_PAIR)
    return replace(pair, direction=direction)


def _user_data_name(data: Data | None, task: str, pair: Pair, store: Store) -> str | None:
    """The name of the task's data, if the user gives it or their pair names a private set."""
    name = None if data is None else data_name(data, TASKS[task].form(pair), store)
    for named_task in pair.sets.tasks:
        choose("task in the pair's sets", named_task, TASKS)
    if name is not None:
        return name
    pair_set = pair.sets.tasks.get(task, SAMPLE)
    return None if is_public(pair_set) else pair_set


def _default_data(profile: Profile, task: str, pair: Pair) -> str:
    """The profile's set for the task, or "" if it has none."""
    if pair.writes_english and profile.sets.to_english:
        return profile.sets.to_english
    return profile.sets.tasks.get(task, "")


def _has_many_mixed_rows(inputs: Inputs, shared_text: SharedText) -> bool:
    """Whether the task's own rows teach as much of the mixed language as the shared stage would.

    A dry run that lacks the data for telling takes it that they do not.
    """
    try:
        rows = inputs.parts.get("train", [])
        texts = (text for row in rows for text in texts_of(row))
        if len(rows) <= MOST_MIXED_ROWS or shared_text.is_english(texts):
            return False
    except NotFetched:
        return False
    log.info("with over %d rows that are not English, distill is left out", MOST_MIXED_ROWS)
    return True


def _default_chain(profile: Profile, may_share: bool, has_unlabelled: bool) -> str:
    """The profile's chain, less a shared stage that does not suit, and with any self-training."""
    labels = [label for label in parse_chain(profile.chain) if may_share or not is_shared(label)]
    if has_unlabelled and "selftrain" not in labels and labels[-1] == "finetune":
        labels += ["selftrain", "finetune"]
    return ",".join(labels)


def placement_of(arguments: JobArguments) -> Placement:
    """The processes that the arguments ask for, or that a launcher has started."""
    return Placement.find(arguments.get("devices"), arguments.get("strategy", "ddp"))


def checked_plan(job: Job, labels: Sequence[str], overrides: Sequence[Override]) -> list[Step]:
    """As `plan`, but a model that does not suit the chain is refused before any data is fetched."""
    if may_fetch():
        with fetching_nothing():
            steps = plan(job, labels, overrides)
        if not any(step.lacks for step in steps):
            return steps
        check_models([(job, steps)])
    return plan(job, labels, overrides)


def run_stale(chains: Sequence[tuple[Job, Sequence[Step], int]], placement: Placement) -> bool:
    """Train the stale steps of some chains.

    Args:
        chains: For each, its job, its steps, and how many of them to run. All are checked.
        placement: The processes to train with.

    Returns:
        Whether there was any step to train.
    """
    for job, steps, _ in chains:
        if not job.force:
            _refuse_damaged(steps)
    if not any(job.stale(steps[:count]) for job, steps, count in chains):
        return False
    if placement.processes > 1:  # DDP's advice is for us, not for users; read when torch loads
        os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    check_models([(job, steps) for job, steps, _ in chains])
    from comix_pl.training.launching import launch
    from comix_pl.training.runner import run_chains

    launch(partial(run_chains, chains), placement)
    return True


def _refuse_damaged(steps: Sequence[Step]) -> None:
    for step in steps:
        if step.damage:
            raise ComixError(
                f"{step.folder} is damaged: {step.damage}. Delete it to have it trained again"
            )


def check_models(chains: Sequence[tuple[Job, Sequence[Step]]]) -> None:
    """Try every stale step's options on a model, before any step trains.

    A mistake in the last step must not cost the hours before it.
    """
    by_settings = {}  # chains that differ only in their seeds are tried once
    for job, steps in chains:
        if stale := job.stale(steps):
            by_settings[digest([step.settings for step in stale])] = job, stale
    for job, stale in by_settings.values():
        from comix_pl.training.assembly import preflight

        preflight(job, stale)


def link_latest(folder: Path, runs: Path) -> None:
    """Point the link `latest`, among the runs, at a model folder.

    The model is safe by now, so a failure is only a warning.
    """
    link = runs / "latest"
    try:
        runs.mkdir(parents=True, exist_ok=True)
        if link.is_symlink():
            link.unlink(missing_ok=True)
        link.symlink_to(folder.name if folder.parent == runs else folder, target_is_directory=True)
    except OSError as error:
        if not link.is_symlink():  # or else another job has just made it
            log.warning("%s cannot be made a link (%s); use %s", link, error.strerror, folder)
