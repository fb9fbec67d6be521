"""Read what bot builders keep their examples in: fastText's lines, Rasa's YAML, and chats."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from comix_pl.errors import ComixError
from comix_pl.formats.records.documents import Document
from comix_pl.formats.records.objects import Objects
from comix_pl.formats.records.tables import Fault
from comix_pl.formats.schema import Schema
from comix_pl.types import JsonObject

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_RASA_KEY = re.compile(r"nlu *:\s*(#.*)?")
# As in [debit](card), [debit](card:value), [debit]{"entity": "card"} and [debit][{...}, {...}].
_RASA_ENTITY = re.compile(
    r"\[([^\]]+)\](?:\(([^:)]+)(?::[^)]*)?\)|(\{[^}]*\})|\[(\{[^}]*\})[^\]]*\])"
)
_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "gpt": "assistant"}
_ROLES |= {"model": "assistant"}


def is_fasttext(document: Document) -> bool:
    lines = [line for line in document.head if line.strip()]
    is_table = document.suffix in (".csv", ".tsv") and not document.opening.startswith("__label__")
    return not is_table and 2 * sum(bool(_FASTTEXT_LABEL.search(line)) for line in lines) > len(
        lines
    )


def read_fasttext(document: Document) -> Objects:
    """A line's labels are its words that begin with `__label__`."""
    for number, line in enumerate(document.lines(), 1):
        text, labels = _FASTTEXT_LABEL.sub("", line).strip(), _FASTTEXT_LABEL.findall(line)
        values = {"text": text, "label": labels if len(labels) > 1 else "".join(labels)}
        yield f"{document.path}:{number}", values if line.strip() else {}


def is_rasa(document: Document) -> bool:
    return document.suffix in (".yml", ".yaml") or any(map(_RASA_KEY.fullmatch, document.head))


def read_rasa(document: Document) -> Objects:
    """Each intent's examples, with their entities as spans. Synonyms and the like are not read."""
    try:
        root = yaml.compose("".join(document.chunks()), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", "it is nested too deep")
        raise ComixError(
            f"{document.path}:{mark.line + 1 if mark else 1}: not YAML ({cause})"
        ) from error
    entries = _keys(root).get("nlu")
    if not isinstance(entries, yaml.SequenceNode):
        raise ComixError(f"{document.path}: YAML is read only as Rasa's, with a list under `nlu`")
    # An alias repeats a node without making the file longer, so each counts once.
    for entry in map(_keys, dict.fromkeys(entries.value)):
        if isinstance(intent := entry.get("intent"), yaml.ScalarNode):
            for line, text in _rasa_examples(entry.get("examples")):
                yield f"{document.path}:{line}", _rasa_example(text) | {"intent": intent.value}


def _keys(node: Any) -> dict[str, Any]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}


def _rasa_examples(node: Any) -> Iterator[tuple[int, str]]:
    """With their line numbers. They are the lines of one block of text, or the items of a list."""
    if isinstance(node, yaml.ScalarNode):
        for number, line in enumerate(node.value.split("\n"), node.start_mark.line + 2):
            if line.strip() and not line.lstrip().startswith("#"):
                yield number, line.strip().removeprefix("-").strip()
    for item in node.value if isinstance(node, yaml.SequenceNode) else ():
        text = _keys(item).get("text", item)
        yield item.start_mark.line + 1, text.value.strip() if isinstance(text.value, str) else ""


def _rasa_example(marked: str) -> JsonObject:
    text, place = "", 0
    spans: list[list[str]] = []
    for match in _RASA_ENTITY.finditer(marked):
        text += marked[place : match.start()]
        try:
            entity = match[2] or str(json.loads(match[3] or match[4])["entity"])
        except (ValueError, KeyError):
            return {"text": Fault(f"cannot read the entity in {match[0][:40]!r}")}
        spans.append([str(len(text)), str(len(text) + len(match[1])), entity])
        text += match[1]
        place = match.end()
    return {"text": text + marked[place:], "entities": spans}


def with_chats_as_pairs(objects: Objects, schema: Schema) -> Objects:
    """A user's message becomes the input, and the assistant's reply the target."""
    names = ("text", "label") if "label" in schema.fields else ("source", "target")
    for where, values in objects:
        key = next(
            (key for key in ("messages", "conversations") if _is_chat(values.get(key))), None
        )
        if key:
            rest = {name: value for name, value in values.items() if name != key}
            values = rest | dict(zip(names, _exchange(values[key]), strict=False))
        yield where, values


def _is_chat(turns: object) -> bool:
    if not (isinstance(turns, list) and turns):
        return False
    return all(isinstance(turn, dict) and {"role", "from"} & turn.keys() for turn in turns)


def _exchange(turns: list[JsonObject]) -> list[object]:
    """The user's text, and any reply. A system prompt is no part of an example."""
    spoken = [
        (role, turn.get("content", turn.get("value")))
        for turn in turns
        if (role := _ROLES.get(str(turn.get("role", turn.get("from"))).lower()))
    ]
    if [role for role, _ in spoken] not in (["user"], ["user", "assistant"]):
        return [Fault("expected one message from the user, and then one reply")] * 2
    return [_chat_text(content) for _, content in spoken]


def _chat_text(content: object) -> object:
    match content:
        case [{"type": "text", "text": text}]:
            return text
    return content
