import asyncio
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from researcher import Opened, SearchError, SearchResult, UsageError
from researcher.events import AreaFinished, Searched

from .conftest import ROOT, notices
from .pages import FILM_PAGES, QUESTION
from .servers import faithful

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text("utf-8"), re.DOTALL)
# What the examples leave to the reader: a LangChain chat model.
GIVEN = """
from types import SimpleNamespace
chat = SimpleNamespace(invoke=lambda messages: SimpleNamespace(text="The world's population will fall after 2084."))
"""


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_examples_in_the_docs_run_as_plain_scripts(example, web, ollama, tmp_path, monkeypatch):
    for path, page in FILM_PAGES.items():
        web.add(path, *page)
    for name, value in {"SEARXNG_URL": web.url, "OLLAMA_URL": ollama.url, "ALLOW_PRIVATE_HOSTS": "1"}.items():
        monkeypatch.setenv(f"WEB_LLM_{name}", value)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    (script := tmp_path / "example.py").write_text(GIVEN + example.replace("https://example.org", web.url), "utf-8")
    done = subprocess.run([sys.executable, script], capture_output=True, encoding="utf-8", timeout=90)
    assert (done.returncode, done.stderr) == (0, "") and re.search("2084|Kirkenes", done.stdout)


def test_importing_loads_nothing_heavy():
    code = "import sys, researcher; print({'numpy', 'httpx', 'openai', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_it_works_inside_a_running_event_loop_and_prints_nothing(make, capfd):
    async def main():
        return make().agentic_search(QUESTION)

    assert "2084" in asyncio.run(main())._repr_html_() and capfd.readouterr() == ("", "")


@pytest.mark.parametrize("arguments", [("",), (None,), ("q", 0), ("q", True), ("q", "3"), ("q" * 3000,)])
def test_web_search_validates_its_input(make, web, arguments):
    with pytest.raises(UsageError):
        make().web_search(*arguments)
    assert not web.seen


def test_open_url_gives_excerpts_and_typed_errors(make, web):
    rows = "<table><tr><th>Kayak</th><th>Weight</th></tr><tr><td>Petrel</td><td>21 kg</td></tr></table>"
    web.add("/kayaks", "Kayaks", "We build them by hand in a shed, with ![no](http://pictures) at all.", rows)
    urls = (f"{web.url}/{path}" for path in ("kayaks", "missing"))
    page, missing, wrong = make().open_url([*urls, "ftp://x"], "What is the weight of the Petrel?")
    assert "21 kg" in page.excerpts[0].text and (missing.error.kind, wrong.error.kind) == ("http", "address")
    shown = MarkdownIt("gfm-like", {"linkify": False}).render(page.markdown)
    assert "<td>21 kg</td>" in shown and "<h1>Kayaks</h1>" in shown and "<img" not in shown
    with pytest.raises(UsageError, match="not NoneType"):
        make().open_url([None])


@given(st.lists(st.sampled_from([*"#|-\n []()!<>`*\\a", "# ", "- ", "http://x", "<img src=x>", "    "])).map("".join))
def test_a_pages_markdown_holds_only_structure(text):
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(Opened("", "Title", text).markdown)
    kinds = {token.type for outer in tokens for token in [outer, *(outer.children or [])]}
    assert not kinds & {"image", "link_open", "html_inline", "html_block", "code_block", "fence"}


def test_a_name_that_starts_with_a_tilde_is_only_a_missing_file(make, cli):
    assert make().open_file("~$memo.docx")[0].error.kind == "file"
    cli("audit", "~nobody-here.txt", status=1)


def test_each_call_has_its_own_listener(make, events):
    heard = []
    researcher = make()
    researcher.quick_search(QUESTION, on_event=heard.append)
    researcher.quick_search("What is the fertility rate of South Korea?")
    assert [event.query for event in heard if isinstance(event, Searched)] == [QUESTION]


def test_research_is_steered_from_its_own_events(make):
    with make().research(QUESTION, wait=False) as research:
        for event in research.events():
            if isinstance(event, AreaFinished):
                research.steer("Birth policies", 5)
                research.pause()
        assert research.status().state == "paused"
        assert "Birth policies" in [area.title for area in research.status().areas]
        assert research.stop().answered


def test_own_objects_may_be_async_and_count_as_paid(make, web, ollama):
    async def reply(request):
        return "The world's population will start to fall after a peak in 2084."

    async def search(query, limit):
        return [SearchResult("Outlook", f"{web.url}/peak")]

    own = {"model": SimpleNamespace(name="mine", reply=reply), "search": SimpleNamespace(search=search)}
    result = make(**own).quick_search(QUESTION)
    assert result.written_by == "mine" and result.stats.paid_tokens and result.stats.paid_searches == 1
    assert not ollama.seen and not web.hits("/search")


def test_own_objects_that_fail(make, events):
    def broken(*_):
        raise RuntimeError("sk-secret")

    assert make(model=SimpleNamespace(reply=lambda request: next(iter([])))).quick_search(QUESTION).answered

    assert "2084" in make(model=SimpleNamespace(reply=broken)).quick_search(QUESTION).answer
    assert "RuntimeError" in notices(events) and "secret" not in notices(events)
    with pytest.raises(SearchError, match="list of SearchResult"):
        make(search=SimpleNamespace(search=lambda *_: ["http://a"])).web_search("a question")
    with pytest.raises(UsageError, match=r"reply\(request\)"):
        make(model=object())


def test_a_session_closed_while_it_is_summed_up_is_not_left_locked(make, ollama):
    research = make().new_session(QUESTION)
    research.start(cycles=1)
    research.wait()
    ollama.script = lambda body: research.close() or faithful(body)
    research.stop()
    make(model="none").open_session(research.path).steer("Fertility", 5)
    assert "Fertility (priority 5)" in research.path.read_text("utf-8")
