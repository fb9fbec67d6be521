from pathlib import Path

import pytest

from comix_pl.training import progress


@pytest.fixture
def chain(comix, backbone):
    """Run a chain from a tiny backbone, and return the folder that it leaves; or its failure."""

    def chain(steps, *options, kind="bart", status=0):
        given = {"--from", "--backbone"} & set(options)
        result = comix("chain", steps, *([] if given else ["--backbone", backbone(kind)]), *options)
        assert result.status == status, result.err
        chain.log = result.err
        return result if status else Path(result.out.rsplit("model: ")[-1].strip())

    return chain


@pytest.fixture
def logged(monkeypatch):
    rows = []
    monkeypatch.setattr(progress, "log_scores", lambda _, scores: rows.append(scores))
    return rows
