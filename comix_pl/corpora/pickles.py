"""Read the pickles in which some public sets come, without running code."""

import io
import pickle
from pathlib import Path
from typing import Any, NoReturn

from comix_pl.errors import ComixError


class _PlainUnpickler(pickle.Unpickler):
    """Builds lists, dictionaries and strings. It can look nothing up, so it can call nothing."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and loading never runs code")


def read_plain_pickle(path: Path, encoding: str) -> Any:
    try:
        return _PlainUnpickler(io.BytesIO(path.read_bytes()), encoding=encoding).load()
    except OSError as error:
        raise ComixError(f"{path}: {error.strerror}") from error
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise ComixError(f"{path}: not a pickle of plain lists ({error})") from error
