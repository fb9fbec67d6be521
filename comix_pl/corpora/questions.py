"""Read questions whose answers are spans of a context."""

import re
from collections.abc import Iterator
from typing import Any

from comix_pl.corpora.documents import Document, Record, as_list, as_object, as_text
from comix_pl.corpora.sources import Reading
from comix_pl.corpora.store import Source
from comix_pl.corpora.tables import Columns, Schema, read_table
from comix_pl.errors import ComixError
from comix_pl.examples import Answer, Question

QUESTIONS = Schema(
    {
        "question": ("question", "query"),
        "context": ("context", "passage", "paragraph"),
        "answer": ("answers", "answer", "answer_text"),
    },
    {"answer_start": ("answer_start", "start"), "id": ("id", "qid", "question_id")},
    spare=1,
    verbatim=["context"],  # offsets count its every character
)


def read_questions(source: Source, reading: Reading) -> list[Question]:
    if len(source) > 1:
        raise ComixError(f"{source[0]}: expected one file with questions, contexts and answers")
    document = Document.read(source[0], reading.encoding)
    if document.has_objects:
        records = json_questions(document, QUESTIONS, reading.columns)
    else:
        records = read_table(document, QUESTIONS, reading.columns).rows
    filled = [(where, values) for where, values in records if values]
    if not filled:
        raise ComixError(f"{source[0]}: no questions")
    return [
        _question({"id": f"{source[0].stem}-{number}", **values}, where)
        for number, (where, values) in enumerate(filled, 1)
    ]


def json_questions(document: Document, schema: Schema, columns: Columns) -> list[Record]:
    """A record for each question, flat or in SQuAD's nested lists, and for each blank line."""
    schema = schema.renamed(columns)
    return [
        (where, record and schema.pick(record, where))
        for outer in document.objects()
        for where, record in _unnested(*outer)
    ]


def _unnested(where: str, record: dict[str, Any]) -> Iterator[Record]:
    """SQuAD nests articles, paragraphs and questions. A question takes its paragraph's context."""
    for key, name in (("data", "article"), ("paragraphs", "paragraph"), ("qas", "question")):
        if isinstance(record.get(key), list):
            context = {"context": record["context"]} if "context" in record else {}
            for number, item in enumerate(record[key], 1):
                place = f"{where}, {name} {number}"
                yield from _unnested(place, context | as_object(item, place))
            return
    yield where, {"answers": []} | record if record.get("is_impossible") is True else record


def _question(values: dict[str, Any], where: str) -> Question:
    texts = {name: as_text(values[name], where) for name in ("id", "question", "context")}
    if empty := [name for name, text in texts.items() if not text.strip()]:
        raise ComixError(f"{where}: the {empty[0]} is empty")
    answers = (
        answer
        for text, start in _given_answers(values, where)
        for answer in _spans(as_text(text, where), as_text(start, where), texts["context"], where)
    )
    return Question(texts["id"].strip(), texts["question"].strip(), texts["context"], (*answers,))


def _given_answers(values: dict[str, Any], where: str) -> list[tuple[Any, Any]]:
    """Each answer's text and offset. An offset that is not given is empty."""
    match values["answer"]:
        case {"text": list(texts), "answer_start": list(starts)}:  # Hugging Face's layout
            if len(texts) != len(starts):
                raise ComixError(f"{where}: {len(texts)} answers but {len(starts)} offsets")
            return list(zip(texts, starts, strict=True))
        case str(text):
            return [(text, values.get("answer_start", ""))]
        case dict(answer):
            answers = [answer]
        case listed:
            answers = as_list(listed, where)
    return [
        (answer.get("text"), answer.get("answer_start", ""))
        if isinstance(answer, dict)
        else (answer, "")
        for answer in answers
    ]


def _spans(text: str, start: str, context: str, where: str) -> list[Answer]:
    """The answer at its offset or, if it has none, at every place where it occurs."""
    if not text.strip():
        raise ComixError(f"{where}: the answer is empty; JSON marks having none by `answers: []`")
    if not start:
        if text not in context:
            raise ComixError(f"{where}: the answer {text!r} is not in the context")
        return [Answer(text, match.start()) for match in re.finditer(re.escape(text), context)]
    if not re.fullmatch(r"\d{1,9}(\.0)?", start):  # pandas writes 12.0 in a column with gaps
        raise ComixError(f"{where}: answer_start must count characters from 0, but is {start!r}")
    answer = Answer(text, int(float(start)))
    if (found := context[answer.start : answer.end]) != text:
        raise ComixError(
            f"{where}: the context has {found!r} at {answer.start}, not the answer {text!r}"
        )
    return [answer]
