"""Read what bot builders keep their examples in: fastText's lines, Rasa's YAML, and chats."""

import json
import re
from collections.abc import Iterator

import yaml

from comix_pl.errors import ComixError
from comix_pl.formats.records.documents import Document
from comix_pl.formats.records.objects import Objects
from comix_pl.formats.records.tables import Fault, most
from comix_pl.formats.schema import Schema
from comix_pl.types import JsonObject

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_RASA_KEY = re.compile(r"nlu *:\s*(#.*)?")
# As in [debit](card), [debit](card:value), [debit]{"entity": "card"} and [debit][{...}, {...}].
# The groups are the words, and then the entity's name, its JSON, or the first JSON of a list.
_RASA_ENTITY = re.compile(
    r"\[([^\]]+)\](?:\(([^:)]+)(?::[^)]*)?\)|(\{[^}]*\})|\[(\{[^}]*\})[^\]]*\])"
)
_CHAT_KEYS = ("messages", "conversations")
_ROLES = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "gpt": "assistant",
    "model": "assistant",
}


def is_fasttext(document: Document) -> bool:
    """Whether most lines have a `__label__`. A CSV or TSV file must also begin with one."""
    lines = [line for line in document.head if line.strip()]
    is_table = document.suffix in (".csv", ".tsv") and not document.opening.startswith("__label__")
    return not is_table and most(bool(_FASTTEXT_LABEL.search(line)) for line in lines)


def read_fasttext(document: Document) -> Objects:
    """Yield each line's text, and its labels, which are its words that begin with `__label__`."""
    for number, line in enumerate(document.lines(), 1):
        text = _FASTTEXT_LABEL.sub("", line).strip()
        labels = _FASTTEXT_LABEL.findall(line)
        values = {"text": text, "label": labels if len(labels) > 1 else "".join(labels)}
        yield f"{document.path}:{number}", values if line.strip() else {}


def is_rasa(document: Document) -> bool:
    return document.suffix in (".yml", ".yaml") or any(map(_RASA_KEY.fullmatch, document.head))


def read_rasa(document: Document) -> Objects:
    """Yield each intent's examples, with entities as spans. Synonyms and the like are not read."""
    try:
        root = yaml.compose("".join(document.chunks()), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else 1
        cause = getattr(error, "problem", "it is nested too deep")
        raise ComixError(f"{document.path}:{line}: not YAML ({cause})") from error
    entries = _children(root).get("nlu")
    if not isinstance(entries, yaml.SequenceNode):
        raise ComixError(f"{document.path}: YAML is read only as Rasa's, with a list under `nlu`")
    # An alias repeats a node without making the file longer, so each counts once.
    for entry in map(_children, dict.fromkeys(entries.value)):
        intent = entry.get("intent")
        if isinstance(intent, yaml.ScalarNode):
            for line, text in _rasa_examples(entry.get("examples")):
                yield f"{document.path}:{line}", _parse_entities(text) | {"intent": intent.value}


def _children(node: yaml.Node | None) -> dict[str, yaml.Node]:
    """A YAML mapping's nodes by key. Any other node has none."""
    if not isinstance(node, yaml.MappingNode):
        return {}
    return {key.value: value for key, value in node.value if isinstance(key, yaml.ScalarNode)}


def _rasa_examples(node: yaml.Node | None) -> Iterator[tuple[int, str]]:
    """Yield the line number and text of each example: a line of a block, or an item of a list."""
    if isinstance(node, yaml.ScalarNode):
        first_line = node.start_mark.line + 2  # marks count from 0, and the text is below its `|`
        for number, line in enumerate(node.value.split("\n"), first_line):
            if line.strip() and not line.lstrip().startswith("#"):
                yield number, line.strip().removeprefix("-").strip()
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            text = _children(item).get("text", item).value
            yield item.start_mark.line + 1, text.strip() if isinstance(text, str) else ""


def _parse_entities(marked: str) -> JsonObject:
    """Turn an example with Rasa's markup into its plain `text`, and its `entities` as spans."""
    text = ""
    position = 0
    spans: list[list[str]] = []
    for match in _RASA_ENTITY.finditer(marked):
        words, name, details, first_details = match.groups()
        try:
            entity = name or str(json.loads(details or first_details)["entity"])
        except (ValueError, KeyError):
            return {"text": Fault(f"cannot read the entity in {match[0][:40]!r}")}
        text += marked[position : match.start()]
        spans.append([str(len(text)), str(len(text) + len(words)), entity])
        text += words
        position = match.end()
    return {"text": text + marked[position:], "entities": spans}


def with_chats_as_pairs(objects: Objects, schema: Schema) -> Objects:
    """Replace each chat by the user's message as the input, and the reply as the target."""
    names = ("text", "label") if "label" in schema.fields else ("source", "target")
    for where, values in objects:
        chat_key = next((key for key in _CHAT_KEYS if _is_chat(values.get(key))), None)
        if chat_key:
            rest = {name: value for name, value in values.items() if name != chat_key}
            values = rest | dict(zip(names, _exchange(values[chat_key]), strict=False))
        yield where, values


def _is_chat(turns: object) -> bool:
    if not (isinstance(turns, list) and turns):
        return False
    return all(isinstance(turn, dict) and {"role", "from"} & turn.keys() for turn in turns)


def _exchange(turns: list[JsonObject]) -> list[object]:
    """The user's text, and any reply. A system prompt is no part of an example."""
    roles = []
    texts = []
    for turn in turns:
        speaker = str(turn.get("role", turn.get("from"))).lower()
        if speaker in _ROLES:
            roles.append(_ROLES[speaker])
            texts.append(_chat_text(turn.get("content", turn.get("value"))))
    if roles not in (["user"], ["user", "assistant"]):
        fault = Fault("expected one message from the user, and then one reply")
        return [fault, fault]
    return texts


def _chat_text(content: object) -> object:
    match content:
        case [{"type": "text", "text": text}]:
            return text
    return content
