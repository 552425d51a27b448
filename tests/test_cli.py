import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from researcher.render.result import Result
from researcher.results import Claim, Quote, Source
from researcher.session import export
from researcher.util.text import markdown_text, one_line

from .conftest import ROOT, need
from .pages import QUESTION


@pytest.fixture
def session(make):
    return Path(make().research(QUESTION, cycles=1).session_file)


def test_run_prints_one_json_object(cli):
    done = cli("run", QUESTION, "--cycles", 1, "--json")
    result = json.loads(done.stdout)
    assert result["answered"] and "2084" in result["answer"] and Path(result["session_file"]).exists()
    numbers = {source["n"] for source in result["sources"]}
    assert all(claim["quotes"] and numbers >= set(claim["sources"]) for claim in result["claims"])
    assert numbers >= {item["source"] for item in result["evidence"]}
    assert set(result["stats"]) >= {"seconds", "model_calls", "prompt_tokens", "output_tokens", "searches", "pages"}
    assert "priority 5" in done.stderr


def test_sessions_resume_and_ask(cli, session):
    assert QUESTION in cli("sessions").stdout
    assert "## Sources" in cli("resume", "--cycles", 1).stdout
    assert json.loads(cli("sessions", "--json").stdout)[0]["cycles"] == 2
    assert "0.72" in cli("ask", "What is the fertility rate of South Korea?", "--session", session).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["ask", " "], 2, "question is empty"),
        (["run", "why", "--cycles", "0"], 2, "above zero"),
        (["ask", "why", "--model", "nope"], 1, "ollama pull nope"),
        (["ask", "why", "--docs", "nowhere"], 2, "no such file"),
        (["audit", "nowhere.txt"], 1, "no file"),
        (["resume", "LICENSE", "--json"], 1, "not a session file"),
        (["--model", "nope"], 1, "ollama pull nope"),
    ],
)
def test_errors_name_their_cause(cli, arguments, status, message):
    assert message in cli(*arguments, status=status).stderr


def test_read(cli, web, tmp_path):
    (tmp_path / "long.txt").write_text("\n\n".join(f"Paragraph number {n} says little." for n in range(200)))
    good, bad = json.loads(cli("read", f"{web.url}/peak", f"{web.url}/gone", "--json", status=1).stdout)
    assert "2084" in good["text"] and good["error"] is None and "404" in bad["error"]
    whole, *parts = (
        json.loads(cli("read", tmp_path / "long.txt", "--json", *page).stdout)[0]["text"]
        for page in ([], ["--page", 1], ["--page", 2])
    )
    assert "\n\n".join(parts) == whole


@pytest.mark.parametrize("place", ["Content:", "RESEARCH SUMMARY"])
def test_audit_fails_once_a_source_or_a_claim_is_edited(cli, session, place):
    assert " 0 not supported" in cli("audit", session).stdout
    text = session.read_text("utf-8")
    at = text.index("2084", text.index(place, text.index("/peak\n")))
    session.write_text(f"{text[:at]}2048{text[at + 4 :]}", "utf-8")
    assert "Not supported" in cli("audit", session, status=1).stdout


def test_export(cli, session, tmp_path):
    saved, _, seal = session.with_suffix(".md").read_text("utf-8").rpartition("<!-- web-llm ")
    assert cli("export", session).stdout == saved and seal.endswith(" -->\n")
    assert "2084" in json.loads(cli("export", session, "--json").stdout)["answer"]
    cli("export", session, "-o", tmp_path / "report.html")
    assert "#:~:text=The%20world" in (tmp_path / "report.html").read_text("utf-8")
    assert "is a session file" in cli("export", session, "-o", session, "--format", "md", status=2).stderr


@given(
    st.lists(st.sampled_from([*"[]()!*_`<>#-\\&|~ a", "http://a.b", "<img src=x>", "&lt;", "1. ", "12) ", "a@b.cd"]))
)
def test_outside_text_stays_text_in_markdown(pieces):
    text = one_line("".join(pieces))
    tokens = MarkdownIt().enable("strikethrough").parse(markdown_text(text))
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    children = [child for token in tokens for child in token.children or []]
    assert {child.type for child in children} <= {"text", "code_inline"}
    assert "".join(child.content for child in children).replace(" ", "") == text.replace(" ", "")


def test_the_html_page_opens_quotes_and_runs_nothing(web, tmp_path):
    need(find_spec("playwright") and shutil.which("chromium"), "Playwright and Chromium aren't installed")
    from playwright.sync_api import sync_playwright

    evil = f'"><img src="{web.url}/pixel"><script>document.title = "run"</script>'
    claims = [
        Claim(evil, "written", (Quote(url, f"Quoted {evil}"),)) for url in (web.url + evil, "javascript:alert(1)")
    ]
    sources = [Source(n, claim.quotes[0].url, evil) for n, claim in enumerate(claims, 1)]
    export.save(Result(evil, True, claims, sources=sources), tmp_path / "report.html")
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        quote = page.locator("[popover]").first
        assert not quote.is_visible()
        page.get_by_role("button", name="[1]").click()
        assert f"Quoted {evil}" in quote.inner_text() and quote.is_visible()
        assert page.title() == evil and not page.locator("img, script, a[href^=javascript]").count()
    assert not web.seen


def test_doctor(cli):
    assert "tiny:1b" in cli("doctor").stdout
    rows = json.loads(cli("doctor", "--model", "nope", "--json", status=1).stdout)
    assert [row["check"] for row in rows if not row["ok"]] == ["model"]


def test_the_prompt_reads_a_pipe(cli):
    shown = cli(input=f"\ufeff{QUESTION}\r\n\r\n1\r\n@{QUESTION}\r\n").stdout
    assert shown.count("2084") >= 3 and "What remains unknown" in shown and "\x1b" not in shown


def test_the_library_prints_nothing_and_needs_no_main_guard(web, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import asyncio, sys\nsys.path.insert(0, {str(ROOT)!r})\nfrom researcher import Researcher\n"
        f"researcher = Researcher(model='none', searxng_url={web.url!r}, allow_private_hosts=True)\n"
        f"async def main(): return researcher.quick_search({QUESTION!r})\n"
        "assert '2084' in asyncio.run(main()).answer\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_example_in_the_library_docs_runs(web, ollama, monkeypatch, capsys):
    for name, value in {"SEARXNG_URL": web.url, "OLLAMA_URL": ollama.url, "ALLOW_PRIVATE_HOSTS": "yes"}.items():
        monkeypatch.setenv(f"WEB_LLM_{name}", value)
    exec((ROOT / "docs" / "library.md").read_text("utf-8").split("```")[1].removeprefix("python"), {})
    printed = capsys.readouterr().out
    assert printed.startswith("True The world's population") and printed.endswith("supported\n")
