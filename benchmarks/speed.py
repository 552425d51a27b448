"""Waits that a user feels, apart from the model's own. docs/benchmarks.md lists the arguments."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import pexpect

from researcher import Request, Researcher, check_claim
from researcher.events import Event, KeyFindings, PageRead
from researcher.results import Page
from researcher.retrieve.index import Index
from researcher.session.file import SessionFile
from researcher.session.records import Finding
from tests.servers import faithful

from .synthetic import QUESTION, WORDS, paragraphs, services


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    print(f"{name}: {time.monotonic() - start:.2f} s")


def prompt(folder: str) -> None:
    """In a pty, while pages are being fetched and extracted."""
    with services() as (settings, _):
        settings |= {"sessions_dir": folder, "cache": False}
        environment = os.environ | {f"WEB_LLM_{name.upper()}": str(value) for name, value in settings.items()}
        with timed("start to prompt"):
            child = pexpect.spawn(
                sys.executable, ["web_llm.py"], env=environment | {"TERM": "xterm"}, encoding="utf-8", timeout=120
            )
            child.expect(">")
        child.delaybeforesend = None

        def wait(keys: str, shown: str) -> float:
            start = time.monotonic()
            child.send(keys)
            child.expect_exact(shown)
            return time.monotonic() - start

        wait(f"@{QUESTION}\r", "Cycle 2")
        for name, keys, shown in (("echo", "§", "§"), ("s", "s\r", "tokens read"), ("f", "f\r", "1. ")):
            waits = []
            for _ in range(20):
                waits.append(wait(keys, shown))
                child.send("\x15")
                child.expect(pexpect.TIMEOUT, timeout=0.15)
                child.expect(r"[\s\S]*")
            print(f"{name}: median {median(waits) * 1000:.0f} ms, worst {max(waits) * 1000:.0f} ms")
        print("p acknowledged:", round(wait("p\r", "Paused") * 1000), "ms")
        wait("c\r", "Researching.")
        start = time.monotonic()
        print("q acknowledged:", round(wait("q\r", "Stopping") * 1000), "ms")
        child.expect_exact("Key findings")
        print(f"q to key findings: {time.monotonic() - start:.2f} s")
        child.close(force=True)


def stored(folder: str, size: str) -> SessionFile:
    file = SessionFile.create(Path(folder), QUESTION)
    for number in range(int(size)):
        file.append(Finding(Page(f"https://example.org/{number}", f"Glaciers {number}", "\n".join(paragraphs(number)))))
    file.close()
    return file


def commands(folder: str, size: str) -> None:
    """The commands on a session of `size` pages, and the library's calls on one text as long as a tenth of them."""
    file, text = stored(folder, size).path, Path(folder, "long.md")
    text.write_text("\n\n".join(part for number in range(int(size) // 10 + 1) for part in paragraphs(number)))
    in_steps = f"Where was the {WORDS[300]} of the glacier that moves with {WORDS[900]} found?"
    for name, arguments in {
        "sessions": [],
        "ask --session": [file, QUESTION],
        "ask --deep --session": [file, in_steps],
        "export": [file],
        "audit": [file],
        "read": [text],
    }.items():
        with timed(name):
            command = [sys.executable, "web_llm.py", "--model", "none", "--sessions-dir", folder, *name.split()]
            subprocess.run([*command, *arguments], capture_output=True, check=True)
    with Researcher(model="none") as researcher:
        researcher.ranks_by_meaning()
        with timed(f"open_file with a question, {text.stat().st_size // 1000} kB"):
            [page] = researcher.open_file(text, QUESTION)
    with timed("its Markdown"):
        assert page.markdown
    with timed("check_claim against it"):
        check_claim(page.excerpts[0].text, page.text)


def parallel(folder: str) -> None:
    """A stand-in for a server that takes two seconds over each reply, however many it is writing."""

    class Model:
        def reply(self, request: Request) -> str:
            time.sleep(2)
            return faithful({"messages": [{"content": request.prompt}], "format": request.schema or {}})

    for slots in (1, 4):
        with services() as (settings, _):
            settings |= {"sessions_dir": folder, "cache": False, "parallel": slots, "model": Model()}
            with Researcher(**settings) as researcher, timed(f"a cycle and its summary, {slots} at once"):
                researcher.research(QUESTION, cycles=1)


def session(folder: str, size: str) -> None:
    file = stored(folder, size)

    def listen(event: Event) -> None:
        if isinstance(event, KeyFindings):
            print(f"stop to key findings: {time.monotonic() - start:.2f} s")

    with Researcher(model="none", cache=False, on_event=listen) as researcher:
        researcher.ranks_by_meaning()
        with timed(f"reopen {size} pages, {file.path.stat().st_size / 2**20:.0f} MB"):
            research = researcher.open_session(file.path)
        waits = []
        for number in range(1, 9):
            start = time.monotonic()
            research.ask(f"Why do glaciers move with {WORDS[number * 150]} and {WORDS[number * 900]} in the valleys?")
            waits.append(time.monotonic() - start)
        print(f"evidence and a quoted answer: first {waits[0]:.2f} s, median {median(waits):.2f} s")
        start = time.monotonic()
        research.stop()


def documents(folder: str, size: str) -> None:
    from tests.documents import pdf, word
    from tests.servers import html

    for number in range(int(size)):
        text = paragraphs(number)
        suffix, body = [
            ("md", lambda text: "\n\n".join(text).encode()),
            ("html", lambda text: html("Glaciers", *text).encode()),
            ("pdf", lambda text: pdf(*(part.replace(". ", ".\n") for part in text))),
            ("docx", lambda text: word("Glaciers", "\n".join(text))),
        ][number % 4]
        Path(folder, f"{number}.{suffix}").write_bytes(body(text))
    for start in ("first", "second"):
        with Researcher(
            model="none", docs=folder, cache_dir=f"{folder}/.cache", sessions_dir=f"{folder}/.sessions"
        ) as researcher:
            researcher.ranks_by_meaning()
            with timed(f"{start} start: {size} documents read"):
                researcher.new_session(QUESTION).close()
            with timed("and an answer from them"):
                researcher.quick_search(QUESTION)


def pages(folder: str, search_url: str) -> None:
    """On a real search service, or a practice web."""

    def listen(event: Event) -> None:
        if isinstance(event, PageRead) and not first:
            first.append(time.monotonic())

    first: list[float] = []
    settings = {"searxng_url": search_url, "allow_private_hosts": True, "cache": False, "sessions_dir": folder}
    with Researcher(**settings, on_event=listen) as researcher:
        start = time.monotonic()
        with researcher.new_session("How did the printing press change Europe?") as research:
            research.start()
            while not first:
                time.sleep(0.01)
        print(f"question to first stored finding: {first[0] - start:.2f} s")
    with Researcher(**settings, model="none") as researcher:
        subjects = "climate software garden travel insurance bicycle music history python empire review recipe".split()
        urls = list({result.url: None for subject in subjects for result in researcher.web_search(subject)})[:100]
        with timed(f"{len(urls)} pages fetched, extracted and indexed"):
            Index(Page(page.url, page.title, page.text) for page in researcher.open_url(urls) if not page.error)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        runs = {run.__name__: run for run in (prompt, session, commands, parallel, documents, pages)}
        runs[sys.argv[1]](scratch, *sys.argv[2:])
