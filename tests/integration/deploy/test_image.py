"""An export runs on its own requirements and wheel, in a new environment.

The libraries are linked from this environment, so nothing is downloaded, and no other is there.
"""

import json
import os
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path

import httpx
import pytest
from places import ROOT

import comix_pl

FIXTURES = ROOT / "tests/fixtures"
HEAVY = {"torch", "lightning", "stanza", "pyarrow", "scipy", "transformers", "scikit-learn"}
TEXTS = ["khana mast tha", "Ravi did not come. यह ठीक है, ਠੀਕ ਹੈ", "cafÃ© 😀"]


def small_install(export):
    """Returns the `comix` of a new environment, and how many bytes its libraries have."""
    venv.create("env", symlinks=True)
    [packages] = Path("env/lib").glob("*/site-packages")
    size = 0
    for line in (export / "requirements.txt").read_text("utf-8").splitlines():
        name, version = line.split("==")
        distribution = metadata.distribution(name)
        assert name not in HEAVY and distribution.version == version
        files = [file for file in distribution.files if file.parts[0] not in ("..", "__pycache__")]
        size += sum(file.locate().stat().st_size for file in files if file.locate().exists())
        for top in {file.parts[0] for file in files}:
            if not (packages / top).exists():
                (packages / top).symlink_to(distribution.locate_file(top))
    pip = sys.executable, "-m", "pip", "--quiet", "--python=env/bin/python", "install"
    subprocess.run([*pip, "--no-deps", "--no-index", *export.glob("*.whl")], check=True)
    return Path("env/bin/comix").absolute(), size


@pytest.mark.parametrize("kind", ["linear", "onnx", "ctranslate2"])
def test_an_export_predicts_and_serves_in_a_small_install(kind, comix, chain):
    if kind == "linear":
        model = comix_pl.train(task="sentiment", chain="linear").folder
    elif kind == "onnx":
        model = FIXTURES / "format-3/blend"
    else:
        model = chain("finetune", "--data.tokens=600", "--data.validations=0", "--model.beams=1")
    assert comix("export", model, "out", "--precision=float32").status == 0
    Path("plain").mkdir()
    assert Path("out").stat().st_mode == Path("plain").stat().st_mode
    command, size = small_install(Path("out"))
    assert size < 400e6

    def run(*arguments):
        return subprocess.run(
            [command, *arguments], input="\n".join(TEXTS), capture_output=True, text=True
        )

    predicted = run("predict", "out", "--json")
    assert predicted.returncode == 0, predicted.stderr
    expected = comix_pl.load("out").predict(TEXTS)
    assert [json.loads(line)["prediction"] for line in predicted.stdout.splitlines()] == expected
    refused = run("chain", "default")
    assert "pip install ." in refused.stderr and "Traceback" not in refused.stderr

    lines = Path("out/Dockerfile").read_text("utf-8").splitlines()
    assert "USER 10001" in lines and "COPY --chown=10001:10001 . /model" in lines
    [health] = (line for line in lines if line.startswith("HEALTHCHECK"))
    *_, probe = json.loads(health.partition(" CMD ")[2])
    serving = [command, "serve", "out", "--port=0"]
    variables = os.environ | {"COMIX_TOKEN": "sesame"}
    with subprocess.Popen(serving, stderr=subprocess.PIPE, text=True, env=variables) as server:
        try:
            url = next(line for line in server.stderr if "serving on" in line).split()[-1]
            exec(probe.replace("8000", url.rpartition(":")[2]), {})
            headers = {"Authorization": "Bearer sesame"}
            with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as client:
                served = client.post("/predict", json={"inputs": TEXTS}).json()
                assert served["predictions"] == expected
                assert client.get("/").status_code == client.get("/metrics").status_code == 200
        finally:
            server.kill()


def test_an_edited_dockerfile_neither_harms_the_model_nor_is_replaced(comix, write):
    model = comix_pl.train(task="sentiment", chain="linear")
    assert comix("export", model.folder, "out").status == 0
    assert comix("export", model.folder, "out").status == 0
    write("out/Dockerfile", "FROM ours")
    assert comix_pl.load("out").predict(TEXTS) == model.predict(TEXTS)
    assert "Dockerfile has been edited" in comix("export", model.folder, "out").err
    assert "is an export already" in comix("export", "out", "again").err
