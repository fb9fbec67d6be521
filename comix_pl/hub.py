"""Find a model folder, on this machine or on the Hugging Face Hub."""

import os
import re
from pathlib import Path

from comix_pl.errors import ComixError
from comix_pl.fetching import NotFetched, may_fetch
from comix_pl.runs import RECORD

_HUB_NAME = re.compile(
    r"(?P<prefix>hf:)?(?P<repository>(?P<owner>\w[\w.-]*)/\w[\w.-]*)(?:@(?P<revision>\S+))?"
)


def find_model(name: str | os.PathLike[str]) -> Path:
    """The folder of a model, which is fetched into the Hub's cache if need be.

    Args:
        name: A folder; or `owner/model`, perhaps with `@revision`. A name that may be a mistyped
            path is not looked up on the Hub, unless it begins with `hf:`.
    """
    path = Path(name).expanduser()
    match = _HUB_NAME.fullmatch(name) if isinstance(name, str) else None
    if not match:
        return path
    if not match["prefix"] and (match["owner"] == "runs" or Path(match["owner"]).exists()):
        return path
    from huggingface_hub import hf_hub_download, snapshot_download

    repository = match["repository"]
    revision = match["revision"]
    offline = not may_fetch()
    try:
        # The record comes first, so that gigabytes are not fetched for another kind of model.
        hf_hub_download(repository, RECORD, revision=revision, local_files_only=offline)
        return Path(snapshot_download(repository, revision=revision, local_files_only=offline))
    except Exception as error:  # the Hub, its HTTP client and the disk each raise other kinds
        if offline:
            raise NotFetched(str(name)) from error
        cause = next(filter(None, str(error).splitlines()), type(error).__name__)
        raise ComixError(
            f"{name} is no folder, and no comix model of that name could be fetched from the "
            f"Hugging Face Hub: {cause}"
        ) from error
