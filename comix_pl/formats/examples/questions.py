"""Questions whose answers are spans of a context."""

import re
from dataclasses import replace
from itertools import count

from comix_pl.examples import Answer, Question
from comix_pl.formats.examples import Form, NoTarget, Values, filled
from comix_pl.formats.reading import Files, Reading
from comix_pl.formats.records import read_records
from comix_pl.formats.records.columns import Selection
from comix_pl.formats.records.tables import Record, Unusable, as_list, as_text
from comix_pl.formats.schema import Field, Schema
from comix_pl.text.words import from_utf16

_SCHEMA = Schema(
    {
        "question": Field("question query"),
        "context": Field("context passage paragraph", verbatim=True),  # offsets count it all
        "answer": Field("answers answer answer_text", holds="other", role="target"),
        "answer_start": Field("answer_start start", holds="other", role="extra"),
        "id": Field("id qid question_id", holds="other", role="named"),
    }
)


def _read(source: Files, schema: Schema, reading: Reading) -> Selection:
    """A question without an id gets the file's name and its number."""
    selection = read_records(source, schema, reading)
    numbers = count(1)

    def named(values: Values) -> Values:
        number = next(numbers)
        return values | {"id": values.get("id") or f"{source[0].stem}-{number}"}

    records = (Record(where, values and named(values)) for where, values in selection.records)
    return replace(selection, records=records)


def _question(values: Values) -> Question:
    question, _ = filled(values, "question"), filled(values, "context")
    answers = (
        answer
        for text, start in _given_answers(values)
        for answer in _spans(as_text(text), as_text(start).strip(), values["context"])
    )
    return Question(as_text(values["id"]).strip(), question, values["context"], tuple(answers))


def _given_answers(values: Values) -> list[tuple[object, object]]:
    """Each answer's text and offset. An offset that is not given is empty."""
    match values["answer"]:
        case {"text": list(texts), "answer_start": list(starts)}:  # Hugging Face's layout
            if len(texts) != len(starts):
                raise Unusable(f"{len(texts)} answers but {len(starts)} offsets")
            return list(zip(texts, starts, strict=True))
        case str() | None as text:
            return [(as_text(text).strip(), values.get("answer_start", ""))]
        case dict(answer):
            answers = [answer]
        case listed:
            answers = as_list(listed)
    return [
        (answer.get("text"), answer.get("answer_start", ""))
        if isinstance(answer, dict)
        else (answer, "")
        for answer in answers
    ]


def _spans(text: str, start: str, context: str) -> list[Answer]:
    """The answer at its offset or, if it has none, at every place where it occurs."""
    if not text.strip():
        raise NoTarget("the answer is empty; JSON marks having none by `answers: []`")
    if not start:
        if text not in context:
            raise Unusable(f"the answer {text!r} is not in the context")
        return [Answer(text, match.start()) for match in re.finditer(re.escape(text), context)]
    if not re.fullmatch(r"\d{1,9}(\.0)?", start):  # pandas writes 12.0 in a column with gaps
        raise Unusable(f"answer_start must count characters from 0, but is {start!r}")
    answer = Answer(text, int(float(start)))
    in_utf16 = Answer(text, from_utf16(context, answer.start))  # as tools in a browser count
    if not context.startswith(text, answer.start) and context.startswith(text, in_utf16.start):
        return [in_utf16]
    if (found := context[answer.start : answer.end]) != text:
        raise Unusable(f"the context has {found!r} at {answer.start}, not the answer {text!r}")
    return [answer]


QUESTIONS = Form(_SCHEMA, _question, _read)
