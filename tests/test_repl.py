"""The prompt in a real pseudo-terminal, with its screen read back through a terminal emulator."""

import os
import sys
import threading

import pexpect
import pyte
import pytest

from researcher.ui.commands import COMMANDS, parse
from researcher.ui.shell import Shell

from .conftest import ROOT, until
from .pages import FILM_PAGES, QUESTION, TWO_STEPS
from .servers import faithful

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")


class Terminal:
    def __init__(self, command, columns, environment):
        environment = {**os.environ, "TERM": "xterm-256color", **environment}
        self.child = pexpect.spawn(command[0], command[1:], cwd=ROOT, env=environment, dimensions=(400, columns))
        self.screen = pyte.Screen(columns, 400)
        self.screen.write_process_input = self.child.send
        self.stream = pyte.ByteStream(self.screen)
        self.raw = b""

    def text(self):
        try:
            while True:
                data = self.child.read_nonblocking(65536, 0.02)
                self.raw += data
                self.stream.feed(data)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return " ".join(" ".join(self.screen.display).split())

    def see(self, text, times=1):
        try:
            until(lambda: self.text().count(text) >= times)
        except AssertionError:
            pytest.fail(f"never saw {text!r} in: {self.text()}")

    def type(self, keys, expected):
        before = self.text().count(expected)
        self.child.send(keys)
        self.see(expected, before + 1)

    def leaves(self, status=0):
        until(lambda: self.text() is None or not self.child.isalive())
        assert self.child.exitstatus == status and "Traceback" not in self.text()


@pytest.fixture
def terminal(command):
    opened = []

    def start(*arguments, columns=100, **environment):
        opened.append(Terminal([*command, *arguments], columns, environment))
        opened[-1].see("h for help")
        return opened[-1]

    yield start
    for one in opened:
        one.child.close(force=True)


def test_the_whole_journey(terminal):
    user = terminal(columns=60)
    user.see("tiny:1b")
    user.type(f"@{QUESTION}\x04", "priority 5 Peak population date")
    user.type("half-typed 漢字", "> half-typed 漢")
    user.see("Trying other angles")
    until(lambda: (text := user.text()).count("half-typed") == 1 and "running, cycle 2" in text)  # once redrawn
    user.type("\x15s\r", "New pages by cycle")
    user.type("f\r", "done priority 5 Birth policies")
    user.type("p\r", "appear to answer the question")
    user.type("c\r", "Researching.")
    user.type("q\r", "Ask about it")
    assert "Key findings" in user.text() and "What remains unknown" in user.text()
    user.type("and why?\r", "model call")
    user.type("1\r", "»")
    user.type("How long does a sourdough starter need?\r", "w sends this question")
    user.type("w\r", "seven days")
    user.type("/summary\r", "Ask about it")
    user.type("/model none\r", "Using no model")
    user.type("@How does migration change population?\r", "research_session_2.txt")
    user.child.send("\x04")
    user.leaves()


def test_q_after_w_leaves_without_a_second_summary(terminal, make):
    make().research(QUESTION, cycles=1)
    user = terminal()
    user.type("/resume\r", "Opened")
    user.type("How long does a sourdough starter need?\r", "w sends this question")
    user.type("w\r", "/summary writes the summary again")
    user.child.send("q\r")
    user.leaves()
    assert "Key findings" not in user.text()


def test_ask_shows_its_wait_and_prints_no_escapes(command, web, ollama):
    release = threading.Event()
    ollama.script = lambda body: release.wait(30) and faithful(body)
    web.add("/fee", "Harbour fees", "The harbour fee is $12 a night for boats_under ten metres.")
    user = Terminal([*command, "ask", "What is the harbour fee?"], 100, {})
    user.see("for tiny:1b to")
    release.set()
    user.leaves()
    assert "$12 a night for boats_under" in user.text() and "waiting" not in user.text()


def test_ctrl_c_cancels_and_a_second_leaves(terminal, ollama):
    release = threading.Event()
    ollama.script = lambda body: release.wait(30) and faithful(body)
    user = terminal()
    user.type(f"{QUESTION}\r", "for tiny:1b to")
    user.type("\x03", "Cancelled")
    user.child.send("\x03")
    user.leaves()
    release.set()


def test_pasted_lines_are_one_question_and_no_color_is_obeyed(terminal, web):
    user = terminal(NO_COLOR="1")
    user.see("tiny:1b")
    user.type("\x1b[200~When will the world's\r\npopulation start to fall?\x1b[201~\r", "2084")
    assert web.hits("/search")[0].query["q"] == QUESTION
    assert b"36m" not in user.raw


def test_a_deep_answer_its_steps_and_a_follow_up(terminal, web, ollama):
    for path, page in FILM_PAGES.items():
        web.add(path, *page)
    ollama.says |= {
        "steps": {"steps": ["Who directed Blue Harbour?", "Where was #1 born?"]},
        "name": {"name": "Ingrid Valdemar"},
    }
    user = terminal()
    user.type(f"/deep {TWO_STEPS}\r", "model call")
    assert "Where was Ingrid Valdemar born?" in user.text() and "Kirkenes" in user.text()
    user.type("steps\r", f"{web.url}/valdemar")
    ollama.says |= {"questions": {"questions": ["How many pictures did Ingrid Valdemar make?"]}}
    ollama.says |= {"answer": "Ingrid Valdemar made eleven pictures."}
    user.type("How many pictures did she make?\r", "eleven pictures")
    user.type("stats\r", "Since the start")


def test_a_cancelled_question_stays_the_subject(terminal, ollama):
    release = threading.Event()
    ollama.script = lambda body: release.wait(30) and faithful(body)
    user = terminal()
    user.type(f"{QUESTION}\r", "for tiny:1b to")
    user.type("\x03", "Cancelled")
    release.set()
    user.type("and why?\r", "model call")
    assert f"User: {QUESTION}" in ollama.prompts("questions")[0]


def test_a_dumb_terminal(terminal):
    user = terminal(TERM="dumb")
    user.type(f"{QUESTION}\r", "2084")
    user.child.send("q\r")
    user.leaves()
    assert b"\x1b" not in user.raw


def test_with_no_model_it_offers_to_pull_one(terminal, ollama):
    ollama.models.clear()
    user = terminal()
    user.see("[y/N]")
    user.type("y\r", "100%")
    user.type(f"{QUESTION}\r", "Written by qwen")


def test_a_missing_model_ends_the_prompt(terminal):
    user = terminal("--model", "nope")
    user.leaves(1)
    assert "ollama pull nope" in user.text()


def test_questions_are_not_mistaken_for_commands():
    for question in ("stop words in search", "add sugar to yeast?", "drop in birth rates", "model T production years"):
        assert parse(question) == (None, question)
    assert [parse(line)[0].name for line in ("Q", "drop 2", "/add birth rates")] == ["stop", "drop", "add"]
    assert all(hasattr(Shell, f"do_{command.name}") for command in COMMANDS)
