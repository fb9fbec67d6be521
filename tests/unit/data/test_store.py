import hashlib
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from zipfile import ZipFile

import pytest

from comix_pl.data.catalogue import Entry, Extract, File, catalogue
from comix_pl.data.store import Store

TEXT = "hello\tnamaste\n"
COPY = Path("data/raw/toy/train.tsv")


@pytest.fixture
def served(tmp_path, monkeypatch, write):
    """A catalogue set on a loopback server, whose folder is a mirror too."""
    origin = write("mirror/toy/train.tsv", TEXT)
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr("comix_pl.data.store.RETRY_SECONDS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    file = File(
        f"http://127.0.0.1:{server.server_port}/toy/train.tsv",
        hashlib.sha256(TEXT.encode()).hexdigest(),
    )
    monkeypatch.setitem(catalogue().files, "toy/train.tsv", file)
    monkeypatch.setitem(
        catalogue().sets,
        "toy",
        Entry("translation", "tests", "CC0", {"train": [["toy/train.tsv"]]}),
    )
    yield origin
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("flags", [[], ["--mirror", "mirror"]])
class TestFetching:
    def test_once(self, comix, served, flags):
        assert "Licence: CC0" in comix("data", "toy", *flags).out
        served.unlink()
        assert comix("data", "toy", *flags).status == 0
        assert COPY.read_text() == TEXT

    def test_a_wrong_checksum_leaves_nothing(self, comix, served, flags):
        served.write_text(TEXT[:5])
        assert "has checksum" in comix("data", "toy", *flags).err
        assert not COPY.parent.exists()

    def test_a_missing_file_is_named(self, comix, served, flags):
        served.unlink()
        assert re.search("cannot fetch .*toy/train.tsv", comix("data", "toy", *flags).err)


def test_an_optional_part_is_downloaded_only_when_asked_for(comix, served, monkeypatch):
    monkeypatch.setitem(catalogue().files, "toy/test.tsv", catalogue().files["toy/train.tsv"])
    catalogue().sets["toy"].parts["test"] = [["toy/test.tsv"]]
    catalogue().sets["toy"].optional.append("test")
    assert "lacks the optional test part" in comix("data", "toy", "--mirror", "mirror").err
    assert len(comix("inspect", "toy", "--json").out.splitlines()) == 1
    assert comix("data", "toy").status == 0
    assert len(comix("inspect", "toy", "--json").out.splitlines()) == 2


def test_a_changed_copy_is_reported_and_kept(comix, served, write):
    write(COPY, "edited")
    assert "has changed" in comix("data", "toy").err
    assert COPY.read_text() == "edited"


def test_every_catalogue_file_is_pinned():
    used = {
        f
        for entry in catalogue().sets.values()
        for part in entry.parts.values()
        for s in part
        for f in s
    }
    extracts = catalogue().extracts
    whole_files = {extracts[f].file if f in extracts else f for f in used}
    english_files = {extract.english for extract in extracts.values() if extract.english}
    assert whole_files | english_files == set(catalogue().files)
    for file in catalogue().files.values():
        assert re.match(r"https://.*/[0-9a-f]{40}/", file.url)
        assert re.fullmatch("[0-9a-f]{64}", file.sha256)


def test_a_download_that_breaks_off_leaves_nothing(comix, served, monkeypatch):
    monkeypatch.setattr(SimpleHTTPRequestHandler, "copyfile", lambda _, __, to: to.write(b"hel"))
    assert "cannot fetch" in comix("data", "toy").err
    assert not COPY.parent.exists()


@pytest.mark.parametrize(("code", "tries", "status"), [(503, 3, 0), (429, 3, 0), (404, 1, 1)])
def test_a_fault_that_may_pass_is_tried_again(comix, served, monkeypatch, code, tries, status):
    asked, answer = [], SimpleHTTPRequestHandler.do_GET

    def failing_twice(handler):
        asked.append(handler.path)
        return answer(handler) if len(asked) > 2 else handler.send_error(code)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", failing_twice)
    assert (comix("data", "toy").status, len(asked)) == (status, tries)


def test_an_extract_is_a_column_or_a_zip_file_s_member(served, monkeypatch):
    with ZipFile(path := served.with_name("all.zip"), "w") as archive:
        archive.writestr("inner.txt", "andar\n")
    pinned = File("", hashlib.sha256(path.read_bytes()).hexdigest())
    monkeypatch.setitem(catalogue().files, "toy/all.zip", pinned)
    monkeypatch.setitem(catalogue().extracts, "toy/a", Extract("toy/all.zip", "inner.txt"))
    monkeypatch.setitem(catalogue().extracts, "toy/b", Extract("toy/train.tsv", column=2))
    store = Store(mirror=Path("mirror"))
    store.fetch("toy/b").write_text("changed")
    assert [store.fetch(name).read_text() for name in ("toy/a", "toy/b")] == [
        "andar\n",
        "namaste\n",
    ]


def test_a_data_folder_may_be_under_home():
    assert Store.of({"data_dir": "~/sets"}).root == Path.home() / "sets"
