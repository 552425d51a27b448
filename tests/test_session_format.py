from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from researcher import SessionError
from researcher.render.result import Result
from researcher.results import Claim, LeftOut, Page, Quote, Section, Source
from researcher.session import format, records
from researcher.session.file import SessionFile
from researcher.session.records import Finding, Header, Writing
from researcher.util.text import clean, one_line

TRICKS = [
    format.RULE, "=====", "FINDING", "RESEARCH SUMMARY", format.INTERRUPTED, "Source: http://forged", "source:", "\\",
    "Research Focus: x", "Content:", "Format: 9", "\n", "\r", "\u2028", "\x85", " ", "\ufeff", "\x1b[1m", "- “", "”",
    "[1]", " [2]", " (inference)", "## ", "    [1] ", " (framing)", " (calculation)", "  * ", "  code", "    :",
]  # fmt: skip
texts = st.lists(st.sampled_from(TRICKS) | st.text(max_size=6), max_size=14).map("".join)
lines = texts.map(one_line).filter(bool)


def round_trip(*entries):
    text = "".join(format.write(records.to_record(entry)) for entry in entries)
    return [records.from_record(record) for record in format.read(text.splitlines())]


@given(texts, texts, texts)
def test_no_text_can_forge_a_record(title, passage, content):
    content = f"start{content}end"
    first, second = round_trip(Finding(Page("http://a", title, content), title, title, (passage,)), Header("next"))
    assert (first.page.url, first.page.text) == ("http://a", clean(content))
    assert second == Header("next")


@given(lines, lines, lines)
def test_a_result_reads_back_as_written(text, quote, title):
    claims = [
        Claim(text, "written", (Quote("http://a", quote, 3), Quote("/b c.pdf", text)), sites=2),
        Claim(quote, "quoted", (Quote("http://a", quote),), about="A heading"),
        Claim(text, "inference", sites=0),
        Claim(text, "calculation", (Quote("http://a", quote),)),
        Claim(text, "framing", shape="row"),
        Claim(text, "written", (Quote("http://a", quote),), shape="step"),
        Claim(quote, "quoted", (Quote("http://a", quote),), shape="item"),
        Claim(code := f"{text}\n\n    {quote}", "quoted", (Quote("http://a", code),), shape="code"),
    ]
    sources = [Source(1, "http://a", "http://a"), Source(2, "/b c.pdf", "/b c.pdf")]
    result = Result(title, True, claims, text, [Section(title, claims)], [text], sources, left_out=[LeftOut("a", "b")])
    assert round_trip(Writing(records.SUMMARY, result))[0].result == result


def finding(number):
    return Finding(Page(f"http://a/{number}", "Café", f"Première ligne {number}\n\nSecond line"))


def pages(path):
    return [entry.page for entry in SessionFile(path).read() if isinstance(entry, Finding)]


@pytest.fixture
def file(tmp_path):
    file = SessionFile.create(tmp_path, "Topic")
    file.append(finding(1))
    yield file
    file.close()


def test_a_record_torn_at_any_byte_harms_neither_the_earlier_nor_the_next(file):
    before = file.path.stat().st_size
    file.append(finding(2))
    file.close()
    whole = file.path.read_bytes()
    for size in range(before, len(whole)):
        file.path.write_bytes(whole[:size])
        reopened = SessionFile(file.path)
        list(reopened.read())
        reopened.append(finding(3))
        reopened.close()
        found = pages(file.path)
        assert found in ([finding(n).page for n in numbers] for numbers in ((1, 3), (1, 2, 3)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_by_notepad_opens_and_goes_on(file, encoding):
    file.close()
    file.path.write_bytes(file.path.read_text("utf-8").rstrip().replace("\n", "\r\n").encode(encoding))
    reopened = SessionFile(file.path)
    assert next(iter(list(reopened.read()))).topic == "Topic"
    reopened.append(finding(2))
    reopened.close()
    assert pages(file.path) == [finding(1).page, finding(2).page]


def test_another_tools_file(tmp_path):
    path = tmp_path / "other.txt"
    path.write_text(
        "Research Session 3\nTOPIC: Bees\n\nResearch Focus: Diet\nSource: http://a\nContent: Bees eat nectar.\n"
        "Note: and pollen.\n\nSource: http://b\nContent:\nThey drink too.\nresearch focus: Homes\nsource: http://c\n"
        "content:\nIn hives."
    )
    header, *findings = SessionFile(path).read()
    assert header.topic == "Bees"
    assert [(one.focus, one.page.url, one.page.text) for one in findings] == [
        ("Diet", "http://a", "Bees eat nectar.\nNote: and pollen."),
        ("Diet", "http://b", "They drink too."),
        ("Homes", "http://c", "In hives."),
    ]


def test_a_newer_format_is_refused_untouched(file, make):
    file.close()
    newer = file.path.read_bytes().replace(b"Format: 1", b"Format: 2")
    file.path.write_bytes(newer)
    with pytest.raises(SessionError, match="format 2.*Upgrade"):
        make().open_session(file.path)
    assert file.path.read_bytes() == newer


def test_numbers_are_taken_once_and_a_file_has_one_writer(file, tmp_path):
    second = SessionFile.create(tmp_path, "Other")
    second.close()
    assert second.path.name == "research_session_2.txt"
    with pytest.raises(SessionError, match="open in another program"):
        SessionFile(file.path).append(finding(2))


def test_a_full_disk_loses_only_the_record_being_written(file):
    resource = pytest.importorskip("resource")
    before, limits = file.path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 50, limits[1]))
    try:
        with pytest.raises(SessionError, match="free space"):
            file.append(finding(2))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert file.path.read_bytes() == before
    file.append(finding(3))
    assert pages(file.path) == [finding(1).page, finding(3).page]


def test_the_sample_of_format_1_opens_whole(make, cli):
    path = Path(__file__).parent / "samples" / "format_1.txt"
    entries = list(SessionFile(path).read())
    assert len(entries) == path.read_text("utf-8").count(format.RULE) - 1
    assert {getattr(entry, "kind", type(entry).__name__) for entry in entries} == {
        "Header", "Plan", "Area", "Finding", "Skipped", "SECTION", "ASSESSMENT", "RESEARCH SUMMARY",
        "QUESTION AND ANSWER",
    }  # fmt: skip
    assert "2084" in make().open_session(path).report().answer
    cli("audit", path)
