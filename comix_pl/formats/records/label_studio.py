"""Read the answers in Label Studio's JSON export, where each row is a task with annotations."""

from comix_pl.formats.reading import Reading
from comix_pl.formats.records.tables import Fault, Skipped, Table
from comix_pl.formats.schema import Schema
from comix_pl.types import JsonObject


class Choices(list[object]):
    """The answer to one question, in the column of the question's name."""


def task_values(data: JsonObject, annotations: object) -> JsonObject:
    """Join a task's `data` and its answers, under the names that readers look for.

    An answer is a `Fault` if the annotations differ on it, or if the task has none.
    """
    if not isinstance(annotations, list):
        annotations = []
    completed = [
        _answers(annotation["result"])
        for annotation in annotations
        if isinstance(annotation, dict)
        and isinstance(annotation.get("result"), list)
        and not annotation.get("was_cancelled")
    ]
    if not completed:
        fault = Fault("the task was skipped, or is not annotated yet", error=Skipped)
        return data | {name: fault for name in ("tags", "label", "target") if name not in data}
    agreed = {}
    for name in dict.fromkeys(name for answers in completed for name in answers):
        answer = completed[0].get(name)
        all_agree = all(answers.get(name) == answer for answers in completed)
        agreed[name] = answer if all_agree else Fault("its annotations differ")
    return data | agreed


def _answers(results: list[object]) -> JsonObject:
    """One annotation's spans as `tags`, its written text as `target`, and its choices.

    Choices stand under their question's name. The first question's are the `label` too.
    """
    answers: JsonObject = {"tags": []}
    for result in results:
        match result:
            case {"value": {"labels": list(), "start": _, "end": _} as span}:
                spans = [*answers["tags"], span]
                answers["tags"] = sorted(spans, key=lambda tag: str(tag["start"]))
            case {"value": {"choices": list(choices)}, **details}:
                question = str(details.get("from_name", "label"))
                answers[question] = Choices(answers.get(question, []) + choices)
                answers.setdefault("label", choices)
            case {"value": {"text": [written]}}:
                answers["target"] = written
    return answers


def require_one_question(table: Table, schema: Schema, reading: Reading) -> None:
    """Stop if the tasks answer several questions, and nothing says which one gives the labels."""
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
