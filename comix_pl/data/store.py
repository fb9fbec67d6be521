"""The data folder: checked copies of public files, and what is prepared from them.

It also holds a model's private files: those that would give its training text away. They stay with
the prepared data, so that a model folder can be shared. Formats 1 and 2 kept them in the model
folder.
"""

import logging
import os
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from comix_pl.atomic import atomic
from comix_pl.data.catalogue import Extract, catalogue
from comix_pl.data.extracts import extract_content
from comix_pl.errors import ComixError, choose
from comix_pl.fetching import NotFetched, may_fetch
from comix_pl.formats.reading import Files
from comix_pl.hashing import sha256
from comix_pl.runs import Run

log = logging.getLogger(__name__)

RETRY_SECONDS = (1, 3, 9)  # the wait before each further try of a download
_PASSING_CLIENT_ERRORS = (408, 429)  # HTTP's "request timeout" and "too many requests"


@dataclass(frozen=True)
class Store:
    """The data folder at `root`.

    Files come from the folder `mirror` if there is one, and otherwise from their pinned addresses.
    """

    root: Path = Path("data")
    mirror: Path | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Store":
        """Make a store from the flags or arguments `data_dir` and `mirror`."""
        mirror = Path(options["mirror"]).expanduser() if options.get("mirror") else None
        return cls(Path(options.get("data_dir", cls.root)).expanduser(), mirror)

    @property
    def shared(self) -> "Store":
        """The data folder of the shared stages, which is in the user's cache."""
        return Store(cache_folder() / "data", self.mirror)

    @property
    def prepared(self) -> Path:
        return self.root / "prepared"

    def tagger(self, language: str) -> Path:
        """Where a language's POS tagger is kept, if one has been trained."""
        return self.prepared / "taggers" / f"{language}.pt"

    def fetch_set(
        self, name: str, kind: str | None = None, optional_too: bool = False
    ) -> dict[str, list[Files]]:
        """Fetch the files of a catalogue set.

        Args:
            name: The set's name in the catalogue.
            kind: The kind that the set must be of, if any.
            optional_too: Download optional parts too. Otherwise they are used only if they are at
                hand, so that a data folder filled from a mirror goes on working offline.

        Returns:
            By part, the files of each of its sources.
        """
        sets = {key: entry for key, entry in catalogue().sets.items() if kind in (None, entry.kind)}
        entry = choose(f"{kind or 'data'} set", name, sets)
        parts = {}
        for part, sources in entry.parts.items():
            wanted = part not in entry.optional or (optional_too and not self.mirror)
            if wanted or all(self._at_hand(file) for source in sources for file in source):
                parts[part] = [[self.fetch(file) for file in source] for source in sources]
            elif optional_too:
                log.info("%s: the mirror folder lacks the optional %s part", name, part)
        return parts

    def fetch(self, name: str) -> Path:
        """Fetch a catalogue file. It appears under its name only once its checksum is right."""
        if extract := catalogue().extracts.get(name):
            return self._extract(extract, self.prepared / "extracts" / name)
        file = catalogue().files[name]
        path = self.root / "raw" / name
        if path.exists():
            if sha256(path) != file.sha256:
                raise ComixError(f"{path} has changed; move it away to have it fetched again")
            return path
        if not may_fetch():
            raise NotFetched(name)
        origin = self.mirror / name if self.mirror else file.url
        log.info("fetching %s", origin)
        with atomic(path) as draft:
            try:
                if self.mirror:
                    shutil.copyfile(origin, draft)
                else:
                    _download(file.url, draft)
            except OSError as error:
                advice = "" if self.mirror else ". MIRROR=DIR copies the data from a folder instead"
                raise ComixError(f"cannot fetch {origin}: {error}{advice}") from error
            checksum = sha256(draft)
            if checksum != file.sha256:
                raise ComixError(f"{origin} has checksum {checksum}, not {file.sha256}")
        return path

    def _extract(self, extract: Extract, path: Path) -> Path:
        if extract.recipe and path.exists():  # joining takes seconds
            return path
        content = extract_content(extract, self.fetch)
        if not path.exists() or path.read_bytes() != content:
            with atomic(path) as draft:
                draft.write_bytes(content)
        return path

    def _at_hand(self, name: str) -> bool:
        return any(
            folder and (folder / name).exists() for folder in (self.mirror, self.root / "raw")
        )


def cache_folder() -> Path:
    """Where what serves all of a user's jobs is kept: COMIX_CACHE, or the system's usual place."""
    return (
        Path(os.environ.get("COMIX_CACHE") or user_cache_path("comix-pl")).expanduser().absolute()
    )


def _download(url: str, path: Path) -> None:
    """Try again after a fault that may pass: a lost connection, or a busy or failing server."""
    from pooch import HTTPDownloader
    from requests import RequestException

    for wait in (*RETRY_SECONDS, None):
        try:
            return HTTPDownloader(progressbar=True)(url, str(path), None)
        except RequestException as error:
            status = 0 if error.response is None else error.response.status_code
            is_refused = 400 <= status < 500 and status not in _PASSING_CLIENT_ERRORS
            if wait is None or is_refused:
                raise
            log.warning(
                "the download failed (%s); trying again in %g s", type(error).__name__, wait
            )
            time.sleep(wait)


def private_path(run_id: str, name: str, store: Store) -> Path:
    """Where to write the private file `name` of a run's model."""
    return store.prepared / "models" / Path(run_id).name / name


def find_private(folder: Path, run: Run, name: str, store: Store) -> Path | None:
    """Find a model's private file, in this data folder or in the one that it was trained with.

    Args:
        folder: The model's folder.
        run: The record in that folder.
        name: The file's name.
        store: The data folder to look in first.
    """
    stores = [store]
    if run.inputs["data_dir"]:
        stores.append(Store(folder.resolve() / run.inputs["data_dir"]))
    paths = (private_path(run.id, name, candidate) for candidate in stores)
    return next(filter(Path.is_file, paths), None)
