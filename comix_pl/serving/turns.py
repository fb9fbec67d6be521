"""Share the model fairly: a request hands in a little work, and the next when that is done.

The batcher serves in order of arrival. So a new request waits for one turn of each other request,
however large those are.
"""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any

from comix_pl.text.paragraphs import joined, pieces
from comix_pl.types import JsonObject

Batcher = Callable[[list[Any]], Awaitable[list[JsonObject]]]

# The characters in a turn. Writing a text takes far longer than reading it.
_READ, _TRANSLATED = 4000, 200


async def in_turns(
    batcher: Batcher,
    inputs: Sequence[Any],
    most_inputs: int,
    translates: bool,
    has_left: Callable[[], Awaitable[bool]],
) -> list[JsonObject]:
    """An answer for each input, or for none if the client has left.

    Args:
        batcher: Answers some inputs, along with those of other requests.
        inputs: The request's.
        most_inputs: In a turn.
        translates: Whether a long text may be answered sentence by sentence.
        has_left: Whether the client has gone away.
    """
    room = _TRANSLATED if translates else _READ
    parts = [
        list(pieces(given)) if translates and len(given) > room else [(given, True)]
        for given in inputs
    ]
    asked = [part for listed in parts for part, is_asked in listed if is_asked]
    answers: list[JsonObject] = []
    for turn in _turns(asked, most_inputs, room):
        if answers and await has_left():
            return []
        answers += await batcher(turn)
    in_order = iter(answers)
    return [_whole(listed, in_order) for listed in parts]


def _turns(inputs: Sequence[Any], most_inputs: int, room: int) -> Iterator[list[Any]]:
    turn: list[Any] = []
    used = 0
    for given in inputs:
        size = len("".join(given))
        if turn and (len(turn) == most_inputs or used + size > room):
            yield turn
            turn, used = [], 0
        turn.append(given)
        used += size
    if turn:
        yield turn


def _whole(parts: Sequence[tuple[Any, bool]], in_order: Iterator[JsonObject]) -> JsonObject:
    """One answer from the next ones, which are for a text's pieces."""
    answers = [next(in_order) if is_asked else {"prediction": part} for part, is_asked in parts]
    if len(answers) == 1:
        return answers[0]
    whole: JsonObject = {}
    for answer in answers:
        for name, value in answer.items():
            whole[name] = whole.get(name, []) + value if isinstance(value, list) else value
    return whole | {"prediction": joined(parts, [answer["prediction"] for answer in answers])}
