"""The W&B workspace, built from code."""

from collections.abc import Iterable

from wandb_workspaces import workspaces
from wandb_workspaces.reports import v2 as panels

from comix_pl.metrics.meaning import UNITS
from comix_pl.reports.series import SERIES

_SCORES = ("phobleu", "bleu", "rougeL", "f1_weighted", "f1_entity", "f1", "accuracy")
_BASELINE_SCORES = ("f1_weighted", "f1_entity")


def build_workspace(entity: str, project: str, stages: Iterable[str]) -> workspaces.Workspace:
    """Lay out the workspace, without saving it.

    Args:
        entity: The W&B user or team.
        project: The W&B project.
        stages: The stages that get a section for their losses. `wsg` must be among them.
    """
    sections: dict[str, list[object]] = {
        "Test scores by chain": [_bar_plot(f"test/{name}") for name in _SCORES],
        "The linear baseline": [_bar_plot(f"baseline/{name}") for name in _BASELINE_SCORES],
        "Validation by chain": [_line_plot(f"val/{name}") for name in _SCORES],
        "Meaning kept in translation": [
            *(_bar_plot(f"test/{name}") for name in UNITS),
            panels.WeavePanelSummaryTable(table_name="final/worst"),
        ],
        "Sample outputs": [panels.WeavePanelSummaryTable(table_name="final/samples")],
    }
    for stage in stages:
        sections[stage] = [_line_plot(f"{stage}/train_loss"), _line_plot(f"{stage}/val_loss")]
    sections["Speed"] = [_line_plot("train/tokens_per_second")]
    sections["wsg"] += [_line_plot("train/distinct_replacements"), _line_plot("train/cmi")]
    return workspaces.Workspace(
        entity=entity,
        project=project,
        name="comix-pl",
        sections=[
            workspaces.Section(name=name, panels=plots, is_open=True)
            for name, plots in sections.items()
        ],
    )


def _line_plot(key: str) -> panels.LinePlot:
    return panels.LinePlot(title=key, x="trainer/global_step", y=[key], groupby=SERIES)


def _bar_plot(key: str) -> panels.BarPlot:
    return panels.BarPlot(title=key, metrics=[key], groupby=SERIES, groupby_rangefunc="stddev")
