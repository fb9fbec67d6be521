"""Read an app's strings, and write them again translated, with the same keys and structure.

A file is Android's XML resources, or a JSON locale file with objects and lists to any depth.
"""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.dom import minidom
from xml.parsers.expat import ErrorString, ExpatError

from comix_pl.errors import ComixError
from comix_pl.formats.records.documents import Document
from comix_pl.text.literals import has_words


class String(NamedTuple):
    """A text to translate, as the app would show it, and the key that a person can find it by."""

    key: str
    text: str


class Locale(ABC):
    """A file of an app's strings.

    Attributes:
        strings: Those that are to be translated, in the file's order.
    """

    strings: list[String]

    @abstractmethod
    def put(self, number: int, translation: str) -> bool:
        """Replace the string with this number. Returns whether the file can hold the new one."""

    @abstractmethod
    def content(self) -> str:
        """The whole file, as it is now."""


def read_locale(path: Path, encoding: str = "utf-8") -> Locale:
    """Read a file whose suffix is in `LOCALES`."""
    document = Document(path, encoding)
    locale = LOCALES[document.suffix]("".join(document.chunks()), path)
    if not locale.strings:
        raise ComixError(f"{path} has no strings to translate")
    return locale


class _JsonLocale(Locale):
    """Every string value is translated, except for ARB's and Chrome's notes to translators."""

    def __init__(self, text: str, path: Path) -> None:
        def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            for key, count in Counter(key for key, _ in pairs).items():
                if count > 1:
                    raise ComixError(f"{path}: the key {key!r} is given twice in one object")
            return dict(pairs)

        try:
            self._root = json.loads(text, object_pairs_hook=without_repeats)
            found = list(self._find(self._root, []))
        except json.JSONDecodeError as error:
            raise ComixError(f"{path}:{error.lineno}: this is not JSON: {error.msg}") from error
        except RecursionError as error:
            raise ComixError(f"{path}: its values are nested too deeply") from error
        self._places = [(holder, keys[-1]) for holder, keys in found]
        self.strings = [
            String(".".join(map(str, keys)), holder[keys[-1]]) for holder, keys in found
        ]
        indent = re.search(r"\n([ \t]+)", text)
        self._indent = indent[1] if indent else None

    def _find(self, holder: Any, keys: list[str | int]) -> Iterator[tuple[Any, list[str | int]]]:
        """Yield the object or list that holds each string, and the keys that lead to the string."""
        if not isinstance(holder, dict | list):
            return
        is_chrome_message = isinstance(holder, dict) and (
            {"message", "placeholders"} <= holder.keys()
            or holder.keys() == {"message", "description"}
        )
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if str(key).startswith("@") or (is_chrome_message and key != "message"):
                continue
            if isinstance(value, str):
                yield holder, [*keys, key]
            else:
                yield from self._find(value, [*keys, key])

    def put(self, number: int, translation: str) -> bool:
        holder, key = self._places[number]
        holder[key] = translation
        return True

    def content(self) -> str:
        return json.dumps(self._root, ensure_ascii=False, indent=self._indent) + "\n"


# A string's inner elements are numbered for the model: as tags, or whole as placeholders.
_MARK = re.compile(r"<element-(\d+)>|</element-(\d+)>|\{element (\d+)\}")
_ESCAPE = re.compile(r'\\u([\dA-Fa-f]{4})|\\(.)|"([^"\\]*(?:\\.[^"\\]*)*)"|[ \t\n]+', re.DOTALL)
_ESCAPED = {"\\": r"\\", "'": r"\'", '"': r"\"", "\n": r"\n", "\t": r"\t"}
_REFERENCE = re.compile(r"\s*[@?]")  # to another resource, as in @string/title


class _AndroidLocale(Locale):
    """The strings, and the items of plurals and arrays, unless they are `translatable="false"`."""

    def __init__(self, text: str, path: Path) -> None:
        try:
            self._document = minidom.parseString(text)
        except ExpatError as error:
            message = f"{path}:{error.lineno}: this is not XML: {ErrorString(error.code)}"
            raise ComixError(message) from error
        self.strings = []
        self._holders: list[tuple[minidom.Element, list[minidom.Element]]] = []
        for key, holder in self._find():
            inner: list[minidom.Element] = []
            marked = _marked_text(holder, inner)
            if not _REFERENCE.match(marked):
                self.strings.append(String(key, _unescaped(marked.strip())))
                self._holders.append((holder, inner))

    def _find(self) -> Iterator[tuple[str, minidom.Element]]:
        for resource in _children(self._document.documentElement):
            name = resource.getAttribute("name")
            if resource.getAttribute("translatable") == "false":
                continue
            if resource.tagName == "string":
                yield name, resource
            elif resource.tagName in ("plurals", "string-array"):
                for number, item in enumerate(_children(resource)):
                    yield f"{name}.{item.getAttribute('quantity') or number}", item

    def put(self, number: int, translation: str) -> bool:
        if translation == self.strings[number].text:
            return True
        holder, inner = self._holders[number]
        document = self._document
        is_cdata = any(isinstance(node, minidom.CDATASection) for node in holder.childNodes)
        is_cdata = is_cdata and "]]>" not in translation
        text_node = document.createCDATASection if is_cdata else document.createTextNode
        rebuilt: Any = holder.cloneNode(False)
        unclosed = [("", rebuilt)]
        text, *rest = _MARK.split(_escaped(translation))
        rebuilt.appendChild(text_node(text))
        for start in range(0, len(rest), 4):
            opening, closing, whole, text = rest[start : start + 4]
            if closing and unclosed.pop()[0] != closing:
                return False
            if not closing:
                element = inner[int(opening or whole)].cloneNode(bool(whole))
                unclosed[-1][1].appendChild(element)
                if opening:
                    unclosed.append((opening, element))
            unclosed[-1][1].appendChild(text_node(text))
        assert holder.parentNode
        holder.parentNode.replaceChild(rebuilt, holder)
        return True

    def content(self) -> str:
        nodes = (node.toxml() for node in self._document.childNodes)
        return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', *nodes, ""])


def _children(element: Any) -> Sequence[minidom.Element]:
    return [node for node in element.childNodes if isinstance(node, minidom.Element)]


def _marked_text(holder: minidom.Element, inner: list[minidom.Element]) -> str:
    """An element's text, with a `_MARK` for each element inside it. Those are added to `inner`."""
    text = ""
    for node in holder.childNodes:
        if isinstance(node, minidom.Text):
            text += node.data
        elif isinstance(node, minidom.Element):
            number = len(inner)
            inner.append(node)
            content = _marked_text(node, inner)
            if node.tagName == "xliff:g" and has_words(content):  # which is never translated
                text += f"{{element {number}}}"
            else:
                text += f"<element-{number}>{content}</element-{number}>"
    return text


def _unescaped(text: str, is_quoted: bool = False) -> str:
    """A string as Android shows it. Outside double quotes, a run of spaces is one space."""

    def meaning(match: re.Match[str]) -> str:
        code, escaped, quoted = match.groups()
        if code:
            return chr(int(code, 16))
        if escaped:
            return {"n": "\n", "t": "\t"}.get(escaped, escaped)
        if quoted is not None:
            return _unescaped(quoted, is_quoted=True)
        return match[0] if is_quoted else " "

    units = _ESCAPE.sub(meaning, text).encode("utf-16", "surrogatepass")
    return units.decode("utf-16", "replace")  # which joins the two halves of an escaped emoji


def _escaped(text: str) -> str:
    text = text.translate(str.maketrans(_ESCAPED))
    text = re.sub(r"^ | $|(?<= ) |[\0-\x1f]", lambda match: f"\\u{ord(match[0]):04X}", text)
    return "\\" + text if _REFERENCE.match(text) else text


LOCALES: dict[str, type[_JsonLocale | _AndroidLocale]] = {
    ".xml": _AndroidLocale,
    ".json": _JsonLocale,
    ".arb": _JsonLocale,
}
