"""The README and the tutorial, command by command; and the manual as a site."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from browser import DESK, PHONE, needs_browser, overflows, phone
from places import ROOT
from playwright.sync_api import expect

NOTE = """import json, os, sys
print(json.dumps([os.environ["COMIX_ARGS"], *sys.argv[1:]]), file=open("notes.jsonl", "a"))"""
INSTALLED = " ".join(f"-o .venv/.{mark}" for mark in ("installed", "export", "serve"))
BINARIES = Path(sys.executable).parent


def commands(page):
    """Each one's language and text, and the output that the page shows after it."""
    for language, block in re.findall(r"```(sh|console|python)\n(.*?)```", page, re.DOTALL):
        if language == "console":
            for shown in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                yield "sh", *shown.split("\n", 1)
        else:
            yield from ((language, own, "") for own in _split(language, block))


def _split(language, block):
    return [block] if language == "python" else block.splitlines()


def small(line, backbone):
    """ARGS that swap in a tiny backbone, the sample and small budgets."""
    if not re.match("make (pretrain|finetune)", line) or "CHAIN=linear" in line:
        return []
    options = ["--profile=sample", "--data.tokens=600", "--data.validations=1"]
    if "TASK=classification" in line:
        return [*options, f"--backbone={backbone('bert')}"]
    if "CHAIN=none" in line:
        return [*options, f"--backbone={backbone('bart')}", "--model.beams=1"]
    options += [f"--backbone={backbone('bart')}", "--dkga.data.tokens=600"]
    return options if "pretrain" in line else [*options, "--wsg.data.tokens=600", "--model.beams=1"]


def shell(line, options):
    """What it printed, and what make asked of comix, which is noted and not yet done."""
    Path("notes.jsonl").write_text("")
    script = f'make() {{ command make {INSTALLED} BIN=noting "$@"; }}\n{line}'
    variables = {"MAKEFLAGS": "", "ARGS": shlex.join(options), "no_proxy": "localhost"}
    variables["PATH"] = f"{BINARIES}{os.pathsep}{os.environ['PATH']}"
    command = "bash", "-o", "pipefail", "-c", script
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert result.returncode == 0, result.stderr
    return result.stdout, map(json.loads, Path("notes.jsonl").read_text().splitlines())


@contextmanager
def serving(arguments):
    command = [BINARIES / "comix", *arguments, "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield (
                next(line for line in server.stderr if "serving on" in line).split(":")[-1].strip()
            )
        finally:
            server.terminate()


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/guides/keeping.md"])
def test_the_commands_run_and_print_what_is_shown(page, backbone, comix, write, monkeypatch):
    """make's calls are done in this process, which spares the imports."""
    shutil.copy(ROOT / "Makefile", ".")
    shutil.copytree(ROOT / "data/sample", "data/sample")
    for file in ROOT.glob("data/everyday/*.tsv"):
        first_lines = file.read_text("utf-8").splitlines(keepends=True)[:30]
        write(file.relative_to(ROOT), "".join(first_lines))
    write(".venv/bin/activate", "").with_name("comix").symlink_to(BINARIES / "comix")
    write("noting/comix", f"#!{sys.executable}\n{NOTE}\n").chmod(0o755)
    port, listed = "8000", list(commands((ROOT / page).read_text("utf-8")))
    assert len(listed) >= 6
    with ExitStack() as servers:
        for language, text, shown in listed:
            if language == "python":
                exec(text, {})
                continue
            options = small(text, backbone)
            if "inspect" in text:
                text += f" --backbone={backbone()}"
            printed, calls = shell(text.replace(":8000", f":{port}"), options)
            for options, *arguments in calls:
                if arguments[0] == "serve":
                    port = servers.enter_context(serving(arguments))
                    continue
                with monkeypatch.context() as patch:
                    patch.setenv("COMIX_ARGS", options)
                    result = comix(*arguments)
                assert result.status == 0, result.err
                printed += result.out
            # The names of scores and of JSON's keys. Their values are a real backbone's.
            names = re.findall(r'"\w+":|\bf1_\w+|\b\w*bleu\w*|^model: runs/', shown, re.MULTILINE)
            assert [name for name in names if name not in printed] == [], text
            assert printed or not shown, text


def test_the_reference_is_that_of_the_code(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from docs.generate import PAGE, generated

    page = PAGE.read_text("utf-8")
    assert generated(page) == page, "run `make docs`"
    assert "| `--model.guide` | hard |" in page


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [BINARIES / "mkdocs", "build", "--strict", "-f", ROOT / "mkdocs.yml", "-d", folder]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return folder


def test_the_site_builds_with_no_broken_link(site):
    assert "<table>" in (site / "glossary.html").read_text("utf-8")


@needs_browser
def test_from_disk_the_site_can_be_searched_and_no_table_is_cut_off(site):
    with phone() as page:
        for file in sorted(set(site.rglob("*.html")) - {site / "404.html"}):
            for size in (PHONE, DESK):
                page.set_viewport_size(size)
                page.goto(file.as_uri())
                assert overflows(page) == [], (file.name, size)
        page.goto((site / "index.html").as_uri())
        page.get_by_role("link", name="glossary", exact=True).click()
        page.get_by_label("Search docs").fill("--threshold auto")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Classifiers and taggers: Off-topic messages").click()
        expect(page.locator("#off-topic-messages")).to_be_in_viewport()


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "data/README.md"])
def test_the_pages_outside_the_site_link_to_files(name):
    page = ROOT / name
    links = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert links
    assert [link for link in links if not (page.parent / link).exists()] == []
