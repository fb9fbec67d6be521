"""Model folders on the Hugging Face Hub."""

import os
import re
from pathlib import Path

from comix_pl.errors import ComixError
from comix_pl.fetching import NotFetched, may_fetch
from comix_pl.runs import RECORD

_NAME = re.compile(r"(hf:)?((\w[\w.-]*)/\w[\w.-]*)(?:@(\S+))?")


def find_model(name: str | os.PathLike[str]) -> Path:
    """A folder; or `owner/model`, perhaps with `@revision`, which is fetched into the Hub's cache.

    What may be a mistyped path is not looked up, unless it begins with `hf:`.
    """
    path, found = Path(name).expanduser(), _NAME.fullmatch(name) if isinstance(name, str) else None
    if not found or (not found[1] and (found[3] == "runs" or Path(found[3]).exists())):
        return path
    from huggingface_hub import hf_hub_download, snapshot_download

    repository, revision, offline = found[2], found[4], not may_fetch()
    try:
        # The record first, before gigabytes of another kind of model.
        hf_hub_download(repository, RECORD, revision=revision, local_files_only=offline)
        return Path(snapshot_download(repository, revision=revision, local_files_only=offline))
    except Exception as error:  # those of the Hub, of its HTTP client and of the disk
        if offline:
            raise NotFetched(str(name)) from error
        cause = next(filter(None, str(error).splitlines()), type(error).__name__)
        raise ComixError(
            f"{name} is no folder, and no comix model of that name could be fetched from the "
            f"Hugging Face Hub: {cause}"
        ) from error
