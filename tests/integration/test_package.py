"""The product as users get it: from a wheel, and from a git URL."""

import re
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
    folders["comix_everyday"] = "data/everyday"
    expected = {
        str(package / path.relative_to(source / folder))
        for package, folder in zip(map(Path, folders), folders.values(), strict=True)
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    assert files_of(install(f"git+{source.as_uri()}")) == expected
    assert "romanize" in run("env/bin/comix", "--help")
