"""A small install stands on this package loading none of the heavy libraries."""

import subprocess
import sys

SCRIPT = """
import importlib, pkgutil, sys
import comix_pl.prediction as package
for module in pkgutil.walk_packages(package.__path__, "comix_pl.prediction."):
    if not module.name.endswith("ctranslate"):  # whose library takes torch if that is installed
        importlib.import_module(module.name)
print(*sys.modules)
"""


def test_prediction_loads_no_heavy_library():
    loaded = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).split()
    assert "comix_pl.prediction.predictor" in loaded
    assert not {"torch", "pandas", "pyarrow", "scipy", "sklearn", "transformers"} & set(loaded)
