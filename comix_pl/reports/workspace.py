"""The W&B workspace, built from code."""

from collections.abc import Iterable

from wandb_workspaces import workspaces
from wandb_workspaces.reports import v2 as panels

from comix_pl.reports.series import SERIES

_BY_CHAIN = ("phobleu", "bleu", "rougeL", "f1_weighted", "f1_entity", "f1", "accuracy")


def build(entity: str, project: str, stages: Iterable[str]) -> workspaces.Workspace:
    def line(key: str) -> panels.LinePlot:
        return panels.LinePlot(title=key, x="trainer/global_step", y=[key], groupby=SERIES)

    def bars(key: str) -> panels.BarPlot:
        return panels.BarPlot(title=key, metrics=[key], groupby=SERIES, groupby_rangefunc="stddev")

    sections: dict[str, list[object]] = {
        "Test scores by chain": [bars(f"test/{name}") for name in _BY_CHAIN],
        "The linear baseline": [bars(f"baseline/{n}") for n in ("f1_weighted", "f1_entity")],
        "Validation by chain": [line(f"val/{name}") for name in _BY_CHAIN],
        "Sample outputs": [panels.WeavePanelSummaryTable(table_name="final/samples")],
        **{stage: [line(f"{stage}/{part}_loss") for part in ("train", "val")] for stage in stages},
        "Speed": [line("train/tokens_per_second")],
    }
    sections["wsg"] += [line(f"train/{key}") for key in ("distinct_replacements", "cmi")]
    return workspaces.Workspace(
        entity=entity,
        project=project,
        name="comix-pl",
        sections=[
            workspaces.Section(name=name, panels=own, is_open=True)
            for name, own in sections.items()
        ],
    )
