"""Read what the annotators of a Label Studio task gave."""

from typing import Any

from comix_pl.formats.reading import Reading
from comix_pl.formats.records.tables import Fault, Skipped, Table
from comix_pl.formats.schema import Schema
from comix_pl.types import JsonObject


class Choices(list[object]):
    """The answer to one question, in the column of the question's name."""


def task_values(data: JsonObject, annotations: object) -> JsonObject:
    """A task's `data` and its answers, under the names that readers look for."""
    done = [
        _results(annotation["result"])
        for annotation in (annotations if isinstance(annotations, list) else [])
        if isinstance(annotation, dict)
        and isinstance(annotation.get("result"), list)
        and not annotation.get("was_cancelled")
    ]
    if not done:
        fault = Fault("the task was skipped, or is not annotated yet", error=Skipped)
        return data | {name: fault for name in ("tags", "label", "target") if name not in data}
    answers = {}
    for name in dict.fromkeys(name for results in done for name in results):
        agree = all(other.get(name) == done[0].get(name) for other in done)
        answers[name] = done[0].get(name) if agree else Fault("its annotations differ")
    return data | answers


def _results(results: list[Any]) -> JsonObject:
    found: JsonObject = {"tags": []}
    for result in results:
        match result:
            case {"value": {"labels": list(), "start": _, "end": _} as span}:
                found["tags"] = sorted([*found["tags"], span], key=lambda tag: str(tag["start"]))
            case {"value": {"choices": list(choices)}}:
                question = str(result.get("from_name", "label"))
                found[question] = Choices(found.get(question, []) + choices)
                found.setdefault("label", choices)
            case {"value": {"text": [written]}}:
                found["target"] = written
    return found


def require_one_question(table: Table, schema: Schema, reading: Reading) -> None:
    """Where the annotators answered several, the user must say which one gives the labels."""
    if "label" not in schema.required or reading.columns:
        return
    questions = dict.fromkeys(
        name
        for row in table.head
        for name, cell in zip(table.names or (), row.cells, strict=False)
        if isinstance(cell, Choices)
    )
    if len(questions) > 1 and reading.remembered.get("label") not in questions:
        first = next(iter(questions))
        table.ask(
            f"its tasks answer several questions: {', '.join(questions)}",
            f"Choose one with --columns, as in --columns {','.join([*schema.inputs, first])}",
            reading,
        )
