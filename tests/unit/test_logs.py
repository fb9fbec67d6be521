import io
import sys

import tqdm.std

from comix_pl.logs import progress, write


def test_a_log_gets_a_plain_line_each_minute(capsys, monkeypatch):
    now = 0
    monkeypatch.setattr(tqdm.std, "time", lambda: now)
    with progress(desc="step", total=15) as bar:
        for now in range(10, 151, 10):
            bar.update()
            if now == 70:
                write("validated")
    printed = capsys.readouterr()
    assert printed.err == "step: 6 of 15, 01:30 left\nstep: 12 of 15, 00:30 left\n"
    assert printed.out == "validated\n"


def test_a_terminal_gets_a_bar(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    assert list(progress("ab", desc="step")) == ["a", "b"]
    assert "\rstep: 100%" in terminal.getvalue()
