"""Model folders on the Hugging Face Hub."""

import os
import re
from pathlib import Path

from comix_pl.errors import ComixError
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

    try:
        hf_hub_download(found[2], RECORD, revision=found[4])  # before gigabytes of another model
        return Path(snapshot_download(found[2], revision=found[4]))
    except Exception as error:  # those of the Hub, of its HTTP client and of the disk
        cause = next(filter(None, str(error).splitlines()), type(error).__name__)
        raise ComixError(
            f"{name} is no folder, and no comix model of that name could be fetched from the "
            f"Hugging Face Hub: {cause}"
        ) from error
