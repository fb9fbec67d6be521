"""New Python processes that find the heavy libraries imported, which takes most of a start.

They are forked from a server that has imported none of our code and has built no model. They run
no exit handlers, and the libraries have already read the environment; where that matters, a test
uses `subprocess`.
"""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["lightning", "transformers.models.bart.modeling_bart", "wandb"])


class Python:
    """`python -m MODULE ...` or `python -c CODE ...`, running in the background."""

    def __init__(self, *arguments, **variables):
        self.arguments = list(map(str, arguments))
        self._folder = TemporaryDirectory()
        self._outputs = [Path(self._folder.name, name) for name in ("out", "err")]
        given = self.arguments, os.environ | variables, self._outputs
        self.process = _SERVER.Process(target=_interpret, args=given)
        self.process.start()

    def result(self):
        self.process.join(600)
        self.process.kill()
        with self._folder:
            printed = [path.read_text("utf-8") for path in self._outputs]
        return CompletedProcess(self.arguments, self.process.exitcode, *printed)

    def success(self):
        result = self.result()
        assert result.returncode == 0, result.stderr
        return result


def _interpret(arguments, variables, outputs):
    os.environ.clear()
    os.environ.update(variables)
    for stream, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream)
    flag, what, *rest = arguments
    sys.argv = [flag, *rest]
    if flag == "-m":
        runpy.run_module(what, run_name="__main__", alter_sys=True)
    else:
        exec(what, {"__name__": "__main__"})
