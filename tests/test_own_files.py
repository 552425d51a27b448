"""The user's files are neither lost nor leaked, and our own output is never a source."""

import os
import stat
import subprocess
from pathlib import Path

import pytest

from researcher import SessionError, UsageError
from researcher.results import Page
from researcher.retrieve.index import Index
from researcher.session import export
from researcher.web.extract import extract

from .conftest import ROOT, notices, until
from .pages import QUESTION

RENT = "What is the monthly rent of the boathouse?"


@pytest.fixture
def docs(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "lease.txt").write_text("The monthly rent of the boathouse is $640, payable in advance.")
    return folder


def test_our_sessions_and_reports_are_no_sources(make, docs, ollama, events):
    ollama.says["section"] = "The monthly rent of the boathouse is $999, payable in advance."
    first = make(docs=docs, sessions_dir=docs / "sessions").research(RENT, cycles=1)
    assert "999" in Path(first.session_file).read_text("utf-8")
    for name in ("copy.html", "copy.json"):
        export.save(first, docs / name)
    (docs / "photo.jpg").write_bytes(b"\xff\xd8")
    second = make(docs=docs, sessions_dir=docs / "sessions").research(RENT, cycles=1)
    assert [Path(source.url).name for source in second.sources] == ["lease.txt"] and "999" not in second.report
    assert "Skipped 5 files: copy.html, copy.json and 2 more (web-llm wrote it, so it is no source); photo" in notices(
        events
    )


def test_a_changed_document_gives_its_new_figure(make, docs, cli):
    path = make(docs=docs).research(RENT, cycles=1).session_file
    (docs / "lease.txt").write_text("The monthly rent of the boathouse is $710, payable in advance.")
    with make(docs=docs).open_session(path) as research:
        assert "710" in research.ask(RENT).answer
        report = research.run(cycles=1).report
    assert "710" in report and "640" not in report
    assert "640" not in str(make().open_session(path).ask(RENT).evidence)
    assert "no longer says “The monthly rent of the boathouse is $640" in cli("audit", path, status=1).stdout


def test_a_session_edited_while_paused_is_followed(make, docs, events):
    research = make(docs=docs).new_session(RENT)
    research.start()
    until(lambda: "Trying other angles" in notices(events))
    research.pause()
    research.path.write_text(research.path.read_text("utf-8").replace("640", "655"), "utf-8")
    assert "655" in research.ask(RENT).answer and research.status().state == "paused"


def test_nothing_that_the_user_wrote_is_replaced(make, tmp_path, cli, events):
    path = Path(make().research(QUESTION, cycles=1).session_file)
    report = path.with_suffix(".md")
    make().open_session(path).run(cycles=1)
    assert sorted(path.parent.glob("*.md")) == [report]
    noted = report.read_text("utf-8").replace("\n\n", "\n\nAsk Mum about this.\n\n", 1)
    report.write_text(noted, "utf-8")
    thesis = path.rename(tmp_path / "thesis.txt")
    (tmp_path / "thesis.md").write_text("Chapter one")
    make().open_session(thesis).stop()
    assert "2084" in (tmp_path / "thesis.2.md").read_text("utf-8") and "in thesis.2.md" in notices(events)
    for theirs in (report, tmp_path / "thesis.md"):
        assert "text that web-llm didn't write" in cli("export", thesis, "-o", theirs, status=2).stderr
    assert (report.read_text("utf-8"), (tmp_path / "thesis.md").read_text()) == (noted, "Chapter one")
    for name in ("a.json", "a.html") * 2:
        cli("export", thesis, "-o", tmp_path / name)


@pytest.mark.parametrize("says_where", [True, False])
def test_a_session_on_documents_stays_off_the_web_until_told(make, docs, web, says_where):
    path = Path(make(docs=docs).research(RENT, cycles=1).session_file)
    if not says_where:  # as an older release wrote it
        path.write_text(path.read_text("utf-8").replace(f"Sources:\n- {docs}\n", "", 1), "utf-8")
    (docs / "lease.txt").unlink()
    docs.rmdir()
    with make().open_session(path) as research:
        assert "640" in research.run(cycles=1).report
        research.ask("Who repairs the boathouse roof?", web=True)
    assert not web.seen
    with make(web=True).open_session(path) as research:
        research.ask("Who repairs the boathouse roof?", web=True)
    assert web.hits("/search")


def test_a_session_remembers_its_documents(make, docs):
    path = make(docs=docs).research(RENT, cycles=1).session_file
    (docs / "roof.txt").write_text("The boathouse roof is repaired by the harbour trust every spring.")
    assert "harbour trust" in make().open_session(path).ask("Who repairs the boathouse roof?", web=True).answer


def test_keys_and_linked_files_stay_out_and_what_we_write_is_private(make, docs, tmp_path, ollama):
    (docs / "keys.txt").write_text("The boathouse rent portal has api_key = 9f2Lm4Qx77z and a monthly statement.")
    (tmp_path / ".diary.txt").write_text("The monthly rent of the boathouse funds my escape.")
    (docs / "link.txt").symlink_to(tmp_path / ".diary.txt")
    path = Path(make(docs=docs).research(RENT, cycles=1).session_file)
    seen = path.read_text("utf-8") + str(ollama.chats)
    assert "[withheld]" in seen and "9f2Lm4" not in seen and "escape" not in seen
    for made in (path, path.with_suffix(".md"), path.parent, tmp_path / "cache"):
        assert not stat.S_IMODE(made.stat().st_mode) & 0o077


@pytest.mark.parametrize(
    "line",
    [
        "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaXYZ\n-----END OPENSSH PRIVATE KEY-----",
        "Use sk-" + "XYZ1" * 6 + " for now.",
        "DB_PASSWORD=hunterXYZ",
        '"token": "an XYZ phrase"',
        "The wifi password is XYZ4ever.",
        "postgres://admin:XYZpass@db.example.org/x",
    ],
)
def test_credentials_are_withheld(line):
    assert "XYZ" not in extract("/a.txt", "", line.encode()).text


def test_talk_of_credentials_is_not():
    text = "The password is changed monthly.\n\nThe secret: butter, and lots of it.\n\nSee commit " + "3f9a" * 10 + "."
    assert extract("/a.txt", "", text.encode()).text == text


def test_each_section_and_answer_is_forced_to_disk(make, monkeypatch):
    research, sizes = make().new_session(QUESTION), []
    monkeypatch.setattr(os, "fsync", lambda file: sizes.append(os.fstat(file).st_size))
    research.run(cycles=1)
    research.ask(QUESTION)
    assert len(sizes) == 7 and sizes[-1] == research.path.stat().st_size


def test_unchanged_files_are_not_extracted_again(make, docs, monkeypatch):
    make(docs=docs).quick_search(RENT)
    monkeypatch.setattr("researcher.web.pool.ExtractorPool.extract", None)
    assert "640" in make(docs=docs).quick_search(RENT).answer


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_output_to_a_full_disk_is_a_plain_error(make, command):
    path = make().research(QUESTION, cycles=1).session_file
    with open("/dev/full", "w") as full:
        done = subprocess.run([*command, "export", path], cwd=ROOT, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "No space left" in done.stderr


def test_a_full_temporary_disk_is_a_plain_error():
    index = Index()
    index._db.execute("pragma max_page_count = 20")  # SQLite then fails as it does on a full disk
    with pytest.raises(SessionError, match="disk is full.*TMPDIR"):
        index.add(Page("a", "A", "word " * 100_000))


def test_a_named_folder_with_nothing_readable_says_why(make, tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    (folder / "a.png").write_bytes(b"\x89PNG")
    with pytest.raises(UsageError, match=r"a.png \(files of its kind aren't read\)"):
        make(docs=folder).quick_search(RENT)
