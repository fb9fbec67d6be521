"""Read a user's definition of a language pair, and say where it is wrong."""

import re
from collections.abc import Iterator
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from comix_pl.errors import ComixError
from comix_pl.examples import UPOS
from comix_pl.text.pairs import CODE, Pair, Sets, with_defaults
from comix_pl.types import JsonObject


def read_definition(path: Path) -> Pair:
    try:
        root = yaml.compose(text := path.read_bytes(), yaml.SafeLoader)
        given = yaml.safe_load(text)
    except (OSError, yaml.YAMLError) as error:
        raise ComixError(f"cannot read the pair's definition {path}: {error}") from error

    def fault(message: str, *place: object) -> ComixError:
        return ComixError(f"{path}:{_line(root, place)}: {'.'.join(map(str, place))}: {message}")

    for key in _repeated(root):
        raise ComixError(f"{path}:{key.start_mark.line + 1}: {key.value} is given twice")
    if not isinstance(given, dict) or "matrix" not in given:
        raise ComixError(f"{path}: a pair's definition needs at least a line such as `matrix: mr`")
    for name in {"matrix", "embedded", "romanizer"} & given.keys():
        if not (re.fullmatch(CODE, str(given[name])) or (name, given[name]) == ("romanizer", None)):
            raise fault('expected a language code in small letters, such as mr or "no"', name)
    if given["matrix"] in ("en", given.get("embedded")):
        raise fault("expected the language that English is mixed into", "matrix")
    for own, kind, place in (given, Pair, ()), (given.get("sets"), Sets, ("sets",)):
        known = [field.name for field in fields(kind) if field.name != "direction"]
        for name in own.keys() - known if isinstance(own, dict) else ():
            raise fault(f"no such field; there are {', '.join(known)}", *place, name)
    try:
        pair = TypeAdapter(Pair).validate_python(with_defaults(_tidied(given, path.parent)))
    except ValidationError as error:
        raise fault(error.errors()[0]["msg"], *error.errors()[0]["loc"]) from error
    for name, tags in ("groups", sum(pair.groups, [])), ("mixing_rates", pair.mixing_rates):  # noqa: RUF017
        for tag in set(tags) - set(UPOS):
            raise fault(f"{tag!r} is not a Universal POS tag ({' '.join(UPOS)})", name)
    for tag, language in pair.tags.items():
        if pair.is_matrix(tag) is None:
            raise fault(f"{language!r} is neither {pair.matrix} nor {pair.embedded}", "tags")
    for name, own in asdict(pair.sets).items():
        for file in _names(own):
            if name != "translator" and Path(file).suffix and not Path(file).exists():
                raise fault(f"there is no {file} in {path.parent.absolute()}", "sets", name)
    if not all(0 <= rate <= 1 for rate in pair.mixing_rates.values()):
        raise fault("expected rates from 0 to 1", "mixing_rates")
    return pair


def _tidied(given: JsonObject, folder: Path) -> JsonObject:
    """With names in lower case, and the paths of sets as seen from the file."""

    def walk(value: object, is_set: bool) -> object:
        if isinstance(value, dict):
            return {str(key).lower(): walk(own, is_set) for key, own in value.items()}
        if isinstance(value, list):
            return [walk(own, is_set) for own in value]
        if not isinstance(value, str):
            return value
        if not is_set:
            return value.lower()
        return (
            str(path.absolute()) if (path := folder / Path(value).expanduser()).exists() else value
        )

    given = {key: own for key, own in given.items() if own is not None or key == "romanizer"}
    if isinstance(sets := given.get("sets"), dict):  # one name may stand for a list
        lists = [own.name for own in fields(Sets) if own.default_factory is list]
        given["sets"] = sets | {n: [sets[n]] for n in lists if isinstance(sets.get(n), str)}
    named = [key for key in given if key in ("sets", "tags") or key.endswith("_name")]
    return given | {key: walk(given[key], key == "sets") for key in named}


def _names(value: object) -> list[str]:
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [name for own in inner for name in _names(own)]
    return [value] if isinstance(value, str) and not value.startswith("hf:") else []


def _repeated(node: Any) -> Iterator[Any]:
    """The keys that their mapping has had before, of which YAML would keep the last."""
    seen = set()
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        yield from [key] * (str(key.value) in seen)
        yield from _repeated(value)
        seen.add(str(key.value))


def _line(node: Any, place: tuple[object, ...]) -> int:
    for key, value in node.value if place and isinstance(node, yaml.MappingNode) else ():
        if key.value == place[0]:
            is_deeper = place[1:] and isinstance(value, yaml.MappingNode)
            return _line(value, place[1:]) if is_deeper else key.start_mark.line + 1
    return node.start_mark.line + 1
