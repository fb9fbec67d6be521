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
from comix_pl.data.store import Store
from comix_pl.errors import ComixError, choose
from comix_pl.fetching import fetching_nothing, may_fetch
from comix_pl.formats.reading import Reading, ReadingArguments, check_names
from comix_pl.hashing import digest
from comix_pl.hub import find_model
from comix_pl.prediction.tasks.table import DEFAULT_TASK, TASKS
from comix_pl.runs import Run
from comix_pl.text.pairs import DEFAULT_PAIR, Direction, load_pair
from comix_pl.training.chain.overrides import Override
from comix_pl.training.chain.placement import Placement, Strategy
from comix_pl.training.chain.plan import Job, Step, parse_chain, plan, stage_name
from comix_pl.training.chain.profiles import load_profile
from comix_pl.training.chain.stages import find_stage
from comix_pl.types import Data, Name

log = logging.getLogger(__name__)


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


def placement_of(given: JobArguments) -> Placement:
    return Placement.find(given.get("devices"), given.get("strategy", "ddp"))


def make_job(given: JobArguments, chains: Sequence[str]) -> Job:
    """`chains` are those that will be run, which may tell what the task is."""
    check_names(given, JobArguments)
    parent, backbone = (
        os.path.expanduser(name) if name else None  # noqa: PTH111 (a hub name is no path)
        for name in (given.get("parent"), given.get("backbone"))
    )
    if parent and backbone:
        raise ComixError("give a backbone or a parent to start from, not both")
    parent = parent and str(find_model(given["parent"] or ""))
    if parent and not Path(parent).is_dir():
        raise ComixError(f"{parent} is not a model folder")
    if (seed := given.get("seed", 1)) < 0:
        raise ComixError("the seed must not be negative")
    shares = given.get("test_share"), given.get("validation_share")
    if not all(share is None or 0 < share < 1 for share in shares):
        raise ComixError("--test-share and --validation-share must be between 0 and 1")

    task = given.get("task") or _default_task(parent, chains)
    spec, earlier = choose("task", task, TASKS), Run.find(parent or "")
    usual = earlier.direction if earlier and spec.is_parallel else "to-mixed"
    direction = choose(
        "direction", given.get("direction") or usual, {d: d for d in get_args(Direction)}
    )
    if direction != "to-mixed" and not spec.is_parallel:
        raise ComixError(f"--direction is for translation, but the task is {task}")
    named = given.get("pair")
    pair = earlier.language_pair if earlier and not named else load_pair(named or DEFAULT_PAIR)
    pair = replace(pair, direction=direction)
    data, store = given.get("data"), Store.of(given)
    name = None if data is None else data_name(data, spec.form(pair), store)
    for named_task in pair.sets.tasks:
        choose("task in the pair's sets", named_task, TASKS)
    if name is None and not is_public(own := pair.sets.tasks.get(task, SAMPLE)):
        name = own  # a user's own data, though their pair names it
    profile = load_profile(given.get("profile"), task, pair, name)
    if earlier and not earlier.has_transformer:
        profile = replace(profile, chain="linear")
    labels = (parse_chain(profile.chain if chain == "default" else chain) for chain in chains)
    start = parent or backbone or profile.backbone_for(stage_name(n) for one in labels for n in one)
    parallel = given.get("parallel") or profile.sets.parallel
    listed = [parallel] if isinstance(parallel, str | os.PathLike) else parallel
    public = profile.sets.to_english if pair.writes_english else None
    inputs = Inputs(
        pair,
        store,
        (public or profile.sets.tasks.get(task, "")) if name is None else name,
        [os.fspath(name) for name in listed],
        given.get("lexicon") or profile.sets.lexicon,
        Reading.of(given),
        Reading.of(given, "parallel-"),
        task,
        profile.sets,
        given.get("group_by"),
        *shares,
        Seen.load(Path(start), store),
        EarlierModel.find(Path(parent), task) if parent else None,
    )
    switches = given.get("force", False), given.get("share_texts", False)
    return Job(profile, inputs, start, seed, Path(given.get("runs", "runs")), *switches)


def _default_task(parent: str | None, chains: Sequence[str]) -> str:
    """That of the parent's chain; or else translation, or nli if a step needs an encoder."""
    if parent and (run := Run.find(parent)):
        return run.inputs["task"]
    labels = (label for chain in chains if chain != "default" for label in parse_chain(chain))
    needs = {find_stage(stage_name(label)).needs for label in labels}
    return "nli" if "encoder" in needs else DEFAULT_TASK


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
    """Run the stale ones among each chain's first so many steps, and say whether there were any."""
    for job, steps, _ in chains:
        for step in () if job.force else steps:
            if step.damage:
                raise ComixError(
                    f"{step.folder} is damaged: {step.damage}. Delete it to have it trained again"
                )
    if not any(job.stale(steps[:count]) for job, steps, count in chains):
        return False
    if placement.processes > 1:  # DDP's advice is for us, not for users; read when torch loads
        os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    check_models([(job, steps) for job, steps, _ in chains])
    from comix_pl.training.launching import launch
    from comix_pl.training.runner import run_chains

    launch(partial(run_chains, chains), placement)
    return True


def check_models(chains: Sequence[tuple[Job, Sequence[Step]]]) -> None:
    """All of them first: a mistake in the last step must not cost the hours before it."""
    stale = ((job, job.stale(steps)) for job, steps in chains)
    distinct = {digest([s.settings for s in steps]): (job, steps) for job, steps in stale if steps}
    for job, steps in distinct.values():  # seeds make no difference here
        from comix_pl.training.assembly import preflight

        preflight(job, steps)


def link_latest(folder: Path) -> None:
    """The model is safe by now, so a failure is only told of."""
    link = folder.with_name("latest")
    try:
        if link.is_symlink():
            link.unlink(missing_ok=True)
        link.symlink_to(folder.name, target_is_directory=True)
    except OSError as error:
        if not link.is_symlink():  # or else another job has just made it
            log.warning("%s cannot be made a link (%s); use %s", link, error.strerror, folder)
