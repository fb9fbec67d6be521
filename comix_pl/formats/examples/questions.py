"""Read questions whose answers are spans of a context."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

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
    """Read the records, and give a question without an id the file's name and its number."""
    selection = read_records(source, schema, reading)
    return replace(selection, records=_with_ids(selection.records, source[0].stem))


def _with_ids(records: Iterable[Record], prefix: str) -> Iterator[Record]:
    number = 0
    for where, values in records:
        if values:
            number += 1
            values = values | {"id": values.get("id") or f"{prefix}-{number}"}
        yield Record(where, values)


def _build(values: Values) -> Question:
    question = filled(values, "question")
    filled(values, "context")  # only a check: the context keeps its spaces, which offsets count
    context = values["context"]
    stated_answers = _stated_answers(values)
    question_id = as_text(values["id"]).strip()
    answers = []
    for text, start in stated_answers:
        answers += _locate(as_text(text), as_text(start).strip(), context)
    return Question(question_id, question, context, tuple(answers))


def _stated_answers(values: Values) -> list[tuple[object, object]]:
    """Each answer's text and offset, as the record has them. A missing offset is empty."""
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


def _locate(text: str, start: str, context: str) -> list[Answer]:
    """Find an answer in its context: at its offset or, if it has none, wherever it occurs."""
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
    covered = context[answer.start : answer.end]
    if covered != text:
        raise Unusable(f"the context has {covered!r} at {answer.start}, not the answer {text!r}")
    return [answer]


QUESTIONS = Form(_SCHEMA, build=_build, read=_read)
