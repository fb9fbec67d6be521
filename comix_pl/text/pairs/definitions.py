"""Read a user's definition of a language pair, and say where it is wrong."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import regex
import yaml
from pydantic import TypeAdapter, ValidationError

from comix_pl.errors import ComixError
from comix_pl.examples import UPOS
from comix_pl.text.pairs import CODE, Pair, Sets, with_defaults
from comix_pl.types import JsonObject


def read_definition(path: Path) -> Pair:
    """Read a pair from a YAML file. A fault raises a `ComixError` with its line."""
    try:
        text = path.read_bytes()
        root = yaml.compose(text, yaml.SafeLoader)
        definition = yaml.safe_load(text)
    except (OSError, yaml.YAMLError) as error:
        raise ComixError(f"cannot read the pair's definition {path}: {error}") from error

    try:
        json.dumps(definition, default=str, skipkeys=True)
    except ValueError as error:
        raise ComixError(f"{path}: an alias stands inside the value that it names") from error
    if key := next(_repeated_keys(root), None):
        raise ComixError(f"{path}:{key.start_mark.line + 1}: {key.value} is given twice")
    if root is None or not isinstance(definition, dict) or "matrix" not in definition:
        raise ComixError(f"{path}: a pair's definition needs at least a line such as `matrix: mr`")

    file = _YamlFile(path, root)
    _check_languages(definition, file)
    _check_field_names(definition, Pair, file)
    _check_field_names(definition.get("sets"), Sets, file, "sets")
    try:
        pair = TypeAdapter(Pair).validate_python(with_defaults(_tidied(definition, path.parent)))
    except ValidationError as error:
        first_error = error.errors()[0]
        raise file.fault(first_error["msg"], *first_error["loc"]) from error
    _check_values(pair, file)
    return pair


@dataclass(frozen=True)
class _YamlFile:
    """A file's tree of nodes, which knows the line of each key."""

    path: Path
    root: yaml.Node

    def fault(self, message: str, *keys: object) -> ComixError:
        """An error about the value that the nested `keys` lead to."""
        dotted = ".".join(map(str, keys))
        return ComixError(f"{self.path}:{_line_of(self.root, keys)}: {dotted}: {message}")


def _check_languages(definition: JsonObject, file: _YamlFile) -> None:
    for name in {"matrix", "embedded", "romanizer"} & definition.keys():
        code = definition[name]
        if name == "romanizer" and code is None:
            continue
        if not re.fullmatch(CODE, str(code)):
            raise file.fault('expected a language code in small letters, such as mr or "no"', name)
    if definition["matrix"] in ("en", definition.get("embedded")):
        raise file.fault("expected the language that English is mixed into", "matrix")


def _check_field_names(
    mapping: object, kind: type[Pair | Sets], file: _YamlFile, *keys: str
) -> None:
    """Refuse a key that is no field of `kind`. `keys` lead to the mapping in the file."""
    if not isinstance(mapping, dict):
        return
    known = [field.name for field in fields(kind) if field.name != "direction"]
    if unknown := mapping.keys() - known:
        raise file.fault(f"no such field; there are {', '.join(known)}", *keys, unknown.pop())


def _check_values(pair: Pair, file: _YamlFile) -> None:
    """Check what the fields' types do not: POS tags, language tags, files, patterns, rates."""
    pos_tags = {
        "groups": [tag for group in pair.groups for tag in group],
        "mixing_rates": list(pair.mixing_rates),
    }
    for name, tags in pos_tags.items():
        if unknown := set(tags) - set(UPOS):
            message = f"{unknown.pop()!r} is not a Universal POS tag ({' '.join(UPOS)})"
            raise file.fault(message, name)
    for tag, language in pair.tags.items():
        if pair.is_matrix(tag) is None:
            raise file.fault(f"{language!r} is neither {pair.matrix} nor {pair.embedded}", "tags")
    for name, value in asdict(pair.sets).items():
        if name == "translator":  # it names a model
            continue
        for set_name in _set_names(value):
            if Path(set_name).suffix and not Path(set_name).exists():
                folder = file.path.parent.absolute()
                raise file.fault(f"there is no {set_name} in {folder}", "sets", name)
    pattern_lists = {("negation", name): patterns for name, patterns in pair.negation.items()}
    for keys, patterns in [*pattern_lists.items(), (("names",), pair.names)]:
        for pattern in patterns:
            try:
                regex.compile(pattern)
            except regex.error as error:
                message = f"{pattern!r} is no regular expression: {error}"
                raise file.fault(message, *keys) from error
    if not all(0 <= rate <= 1 for rate in pair.mixing_rates.values()):
        raise file.fault("expected rates from 0 to 1", "mixing_rates")


def _tidied(definition: JsonObject, folder: Path) -> JsonObject:
    """A definition without empty fields, with names in lower case, and with the sets' full paths.

    Args:
        definition: What the file has.
        folder: The file's folder, which its paths are relative to.
    """

    def full_path(name: str) -> str:
        path = folder / Path(name).expanduser()
        return str(path.absolute()) if path.exists() else name

    tidied = {}
    for key, value in definition.items():
        if value is None and key != "romanizer":  # whose null means "do not romanize"
            continue
        if key == "sets":
            tidied[key] = _rewrite_strings(_with_lists(value), full_path)
        elif key == "tags" or key.endswith("_name"):
            tidied[key] = _rewrite_strings(value, str.lower)
        else:
            tidied[key] = value
    return tidied


def _with_lists(sets: object) -> object:
    """Put a single name into a list, wherever `Sets` expects a list."""
    if not isinstance(sets, dict):
        return sets
    list_fields = [field.name for field in fields(Sets) if field.default_factory is list]
    return sets | {name: [sets[name]] for name in list_fields if isinstance(sets.get(name), str)}


def _rewrite_strings(value: object, rewrite: Callable[[str], str]) -> object:
    """Rewrite every string in nested mappings and lists, and put all keys in lower case."""
    if isinstance(value, dict):
        return {str(key).lower(): _rewrite_strings(item, rewrite) for key, item in value.items()}
    if isinstance(value, list):
        return [_rewrite_strings(item, rewrite) for item in value]
    return rewrite(value) if isinstance(value, str) else value


def _set_names(value: object) -> list[str]:
    """The names and paths in a field of `Sets`, without those on the Hugging Face Hub."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [name for item in items for name in _set_names(item)]
    return [value] if isinstance(value, str) and not value.startswith("hf:") else []


def _repeated_keys(node: yaml.Node | None) -> Iterator[yaml.Node]:
    """Find the keys that a mapping has twice, of which YAML would silently keep the last."""
    if not isinstance(node, yaml.MappingNode):
        return
    seen = set()
    for key, value in node.value:
        if str(key.value) in seen:
            yield key
        yield from _repeated_keys(value)
        seen.add(str(key.value))


def _line_of(node: yaml.Node, keys: Sequence[object]) -> int:
    """The line, counted from 1, that the nested keys lead to, or as near to it as they lead."""
    if keys and isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if key.value != keys[0]:
                continue
            if len(keys) > 1 and isinstance(value, yaml.MappingNode):
                return _line_of(value, keys[1:])
            return key.start_mark.line + 1
    return node.start_mark.line + 1
