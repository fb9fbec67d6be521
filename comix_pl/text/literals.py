"""Find literals: the parts of a text that a translation must copy unchanged.

They are numbers, ids, links, addresses, handles and emoji; a template's placeholders; markup; and
words in another script than Latin.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import regex

LiteralMatch = re.Match[str]  # `regex` has no types, and its matches work like these

_OTHER_SCRIPT = (
    r"[\p{L}--[\p{Latin}\p{Common}\p{Inherited}]][[\p{L}\p{M}\p{Nd}\p{Cf}]--[\p{Latin}0-9]]*+"
)
# The endings of sites and files. Any other word after a dot more likely begins a sentence.
_ENDINGS = "com|org|net|edu|gov|info|in|io|co|ai|app|ly|pdf|docx?|xlsx?|csv|txt|jpe?g|png|zip|apk"
# A sign and a currency symbol belong to a number's value.
_SIGN = r"(?:(?:(?<![^\s(])[-+−])?\p{Sc}?(?=\d))?"
_LITERAL = regex.compile(
    rf"""
    (?P<code> <(?P<name>code|kbd|samp|var)\b[^<>]*+>[^<]*+</(?P=name)> )
    | (?P<tag> </?[A-Za-z0-9][\w:.-]*+(?:\s(?:"[^"<]*+"|[^<>])*+)?/?> | <!--.*?--> | \*\*
        | !?\[(?=[^\[\]]*+\]\([^\s()]++\)) | \]\([^\s()]++\)  # around the text of a Markdown link
    )
    | (?P<placeholder>
        [$%\#]?(?P<braces>\{{(?:[^{{}}\n]++|(?&braces))*+\}})
        | (?<!\w)%[A-Z_]{{3,}}%
        | (?<!\d)%(?:\d+\$|\(\w+\))?[-+\#0]?\d*(?:\.\d+)?l{{0,2}}[sdifux@]
        | \$t\([^()]++\) | (?<![\w$])\$[A-Za-z_]\w*+(?:\$(?![\w{{]))?
        | <%.*?%> | \[\[[^\[\]]++\]\] | \[(?:[A-Z][A-Z_ ]++|[a-z]++_\w++)\] | `[^`]++`
        | \*\|\w++\|\* | &(?:[a-z]{{2,8}}|\#\d+);
    )
    | (?P<script> {_OTHER_SCRIPT}(?:[ ]{_OTHER_SCRIPT})*+ )
    | (?P<address>
        (?:https?://|www\.)(?:[^\s<>"]*[\w/}}])
        | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+
        | (?<![\w.-])[\w-]++(?:\.[\w-]++)*\.(?:{_ENDINGS})\b(?:/[^\s<>"]*[\w/}}])?
        | (?<!\w)(?:@\w+|[A-Za-z]\w*_[A-Za-z]\w*+)
    )
    # An ordinal's ending, a unit or "pm" is a word, which may be translated or set apart.
    | {_SIGN}(?<![\w.,:/]|\w-)\d+(?:[.,:/-]\d+)*(?=[a-z]{{1,4}}\b|[AP]M\b)
    | {_SIGN}\b(?=[\w-]{{0,40}}\d)\w+(?:(?:-|(?<=\d)[.,:/](?=\d))\w*\d\w*)*
        (?:(?<=\d)[%\p{{Sc}}](?!\w))?
    | (?P<emoji> (?=[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}])\X )
    """,
    regex.VERBOSE | regex.VERSION1,
)


def find_literals(text: str) -> list[LiteralMatch]:
    """Find a text's literals, in order.

    A match's `lastgroup` is its kind: `code`, `tag`, `placeholder`, `script`, `address` or `emoji`.
    For a number or an id it is None.
    """
    return [match for match in _LITERAL.finditer(text) if match.lastgroup or not match[0].isalpha()]


def literals(text: str) -> list[str]:
    return [match[0] for match in find_literals(text)]


def without_literals(text: str) -> str:
    """The text with a space in the place of each literal."""
    return replace_literals(text, find_literals(text), lambda _: " ")


def replace_literals(
    text: str, matches: Sequence[LiteralMatch], replacement: Callable[[LiteralMatch], str]
) -> str:
    """Replace literals in a text.

    Args:
        text: The text that was searched.
        matches: The literals to replace, in the text's order.
        replacement: Says what to write for a literal.
    """
    pieces = []
    copied_up_to = 0
    for match in matches:
        pieces += [text[copied_up_to : match.start()], replacement(match)]
        copied_up_to = match.end()
    return "".join(pieces) + text[copied_up_to:]


def has_words(text: str) -> bool:
    """Whether the text has any letter outside its literals, and so anything to translate."""
    return any(map(str.isalpha, without_literals(text)))


def lost_literals(source: str, output: str) -> list[str]:
    """The source's literals that the output lacks, or has less often."""
    source_literals = find_literals(source)
    written = Counter(literals(output)) | Counter(output.split())
    for match in source_literals:
        # Two runs of another script may have come to stand side by side, and then match as one.
        if match.lastgroup == "script":
            written[match[0]] = output.count(match[0])
    wanted = Counter(match[0] for match in source_literals)
    return list((wanted - written).elements())
