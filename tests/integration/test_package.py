"""The product as users get it: from a wheel, from a git URL, and by the README's commands."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from places import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
NOTE = """import json, os, sys
print(json.dumps([os.environ["COMIX_ARGS"], *sys.argv[1:]]), file=open("notes.jsonl", "a"))"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def source():
    """A repository of the files that a clone would have."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            Path("source", name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, Path("source", name))
    git = "git", "-c", "user.name=tests", "-c", "user.email=", "-c", "commit.gpgsign=false"
    for step in (["init"], ["add", "."], ["commit", "-m", "all"]):
        run(*git, *step, cwd="source")
    return Path("source").absolute()


def install(what):
    """Into a new environment that borrows this one's dependencies, but not its checkout."""
    venv.create("env", symlinks=True)
    [packages] = Path("env/lib").glob("*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(*PIP, "--python=env/bin/python", "install", "--ignore-installed", *OFFLINE, what)
    return packages


def files_of(packages):
    found = (path for path in packages.glob("comix_*/**/*") if path.is_file())
    names = {str(path.relative_to(packages)) for path in found}
    return {name for name in names if not re.search("__pycache__|dist-info", name)}


def test_the_wheel_does_everything_in_an_empty_folder(source, backbone, write):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir=dist", source)
    install(next(Path("dist").glob("*.whl")))
    for name, sample in {"pairs.tsv": "parallel.tsv", "mixed.tsv": "translation/train.tsv"}.items():
        rows = (source / "data/sample" / sample).read_text("utf-8").splitlines()[:60]
        write(f"my files/{name}", "\r\n".join(rows))
    shutil.rmtree(source)
    binaries = Path("env/bin").absolute()

    def comix(*arguments, **options):
        return run(binaries / "comix", *arguments, cwd="my files", **options)

    where = "import comix_pl, comix_stages; print(comix_pl.__file__, comix_stages.__file__)"
    assert run(binaries / "python", "-c", where).count(f"{binaries.parent}/lib") == 2
    assert "59 pairs" in comix("prepare", "pairs.tsv")
    budgets = [f"--{stage}.data.tokens=600" for stage in ("dkga", "wsg", "finetune")]
    sets = (
        "--profile=sample",
        "--data=mixed.tsv",
        "--parallel=pairs.tsv",
        f"--backbone={backbone()}",
    )
    assert "phobleu" in comix("chain", "default", *sets, *budgets)
    outputs = comix("predict", "runs/latest", input="Sit here.\n\nThanks.\n")
    assert outputs.count("\n") == 3
    write("my files/right.txt", "Yahan baitho.\n\nShukriya.\n")
    assert "phobleu" in comix("score", "--ref=right.txt", input=outputs)


def test_a_git_url_installs_every_file(source):
    folders = {"comix_pl": "comix_pl", "comix_stages": "stages", "comix_sample": "data/sample"}
    expected = {
        str(package / path.relative_to(source / folder))
        for package, folder in zip(map(Path, folders), folders.values(), strict=True)
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    assert files_of(install(f"git+{source.as_uri()}")) == expected
    assert "romanize" in run("env/bin/comix", "--help")


def test_the_readme_s_commands_run(backbone, comix, write, monkeypatch):
    """As written, except that ARGS swaps in tiny backbones, the sample and small budgets.

    What make asks of comix is noted and then done in this process, which spares the imports.
    """
    shutil.copy(ROOT / "Makefile", ".")
    Path(".venv").mkdir()
    Path(".venv/bin").symlink_to(Path(sys.executable).parent)
    write("noting/comix", f"#!{sys.executable}\n{NOTE}\n").chmod(0o755)
    shutil.copytree(ROOT / "data/sample/translation", "my-data")
    shutil.copy(ROOT / "data/sample/sentiment/train.tsv", "my.csv")
    readme, printed = (ROOT / "README.md").read_text("utf-8"), ""
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", readme, re.DOTALL):
        if language == "python":
            exec(block, {})
            continue
        for line in block.splitlines():
            if line.startswith("make test"):  # which is what is running
                continue
            variables = {"MAKEFLAGS": "", "ARGS": shlex.join(_small(line, backbone))}
            script = 'make() { command make -o .venv/.installed BIN=noting "$@"; }\n' + line
            notes = write("notes.jsonl", "")
            run("bash", "-o", "pipefail", "-c", script, env=os.environ | variables)
            for options, *arguments in map(json.loads, notes.read_text("utf-8").splitlines()):
                with monkeypatch.context() as patch:
                    patch.setenv("COMIX_ARGS", options)
                    result = comix(*arguments)
                assert result.status == 0, result.err
                printed += result.out
    assert printed.count("model: runs/") == len(re.findall("^make (demo|pre|fine)", readme, re.M))


def _small(line, backbone):
    encodes = re.search("TASK=(qa|sentiment|classification)", line)
    options = ["--profile=sample", f"--backbone={backbone('bert' if encodes else 'bart')}"]
    options += ["--data.tokens=600", "--data.validations=1"]
    if "PAIR=" in line:
        return [*options, f"--data={ROOT / 'data/sample/sentiment'}"]
    if "TASK=qa" in line:
        return [*options, "--intermediate.data.tokens=600"]
    if "pretrain" in line:
        return options
    options.append("--model.beams=1")
    if "CHAIN=none" in line or encodes:
        return options
    budgets = [f"--{stage}.data.tokens=600" for stage in ("dkga", "wsg")]
    return [*options, *budgets, "--dkga.data.validations=1"]
