"""Draw the page. Streamlit reads most text as Markdown, so outside text goes only to `st.text`, or escaped to HTML."""

from collections.abc import Callable, Iterable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import streamlit as st

from researcher import Source, events
from researcher.render.html import link
from researcher.web.kinds import KINDS

from .chat import DEPTHS, Chat
from .models import Models
from .turn import Turn

_DEPTH_HELP = ("one search", "a few steps", "until you stop it")
_ERROR, _WARNING = "#d33", "#b26a00"


def show(chat: Chat) -> None:
    def outline() -> tuple[object, ...]:
        models = chat.models
        return chat.busy, chat.state, len(chat.turns), models.current, models.names, models.problem, models.switches

    drawn = outline()

    @st.fragment(run_every=0.7)
    def watch() -> None:
        """Another tab, or a thread, may change anything."""
        if outline() != drawn:
            st.rerun()

    @st.fragment(run_every=0.7 if chat.busy or chat.state == "running" else None)
    def conversation() -> None:
        for turn in list(chat.turns):
            _turn(turn)
        _controls(chat)

    with st.sidebar:
        _sidebar(chat)
        watch()
    if not chat.turns:
        st.title("web-llm", anchor=False)
        st.write("Ask a question. Every sentence of the answer is checked against a page that it cites.")
    conversation()
    hint = "Ask about this research" if chat.research else "Ask a question"
    attaching: dict[str, Any] = {"accept_file": "multiple", "file_type": list(KINDS), "max_upload_size": 100}
    if sent := st.chat_input(hint, key="question", **(attaching if chat.researcher.settings.open_files else {})):
        files = [(one.name, one.getvalue()) for one in getattr(sent, "files", ())]
        chat.send(getattr(sent, "text", sent), files)
        st.rerun()


def _alert(text: str, colour: str = _ERROR) -> None:
    if text:
        st.html(f'<p role="alert" style="color: {colour}">{escape(text)}</p>')


def _sidebar(chat: Chat) -> None:
    def set_depth() -> None:
        chat.depth = st.session_state.depth

    _model(chat.models)
    st.session_state.depth = chat.depth
    st.radio("Depth", DEPTHS, captions=_DEPTH_HELP, key="depth", on_change=set_depth)
    _leaving_button(chat, "New chat", chat.clear)
    past = {one.file: f"{one.number}. {one.topic}" for one in reversed(chat.researcher.sessions()) if not one.error}
    if past and (file := st.selectbox("Past research", past, format_func=past.__getitem__)):
        _leaving_button(chat, "Reopen", partial(chat.reopen, file))
        path = Path(file)
        st.download_button("Download the report", partial(chat.report_of, file), f"{path.stem}.html", width="stretch")
        st.download_button("Download the session file", path.read_bytes, path.name, width="stretch")


def _leaving_button(chat: Chat, label: str, action: Callable[[], None]) -> None:
    """A button that asks first, if it would end running research."""

    @st.dialog("End the running research?")
    def confirm() -> None:
        st.write("What it has found stays in its session file, and can be reopened under Past research.")
        with st.container(horizontal=True):
            if st.button("End it", type="primary", on_click=action) | st.button("Keep it running"):
                st.rerun()

    if st.button(label, disabled=chat.busy, width="stretch"):
        if chat.state != "stopped":
            return confirm()
        action()
        st.rerun()
    return None


def _model(models: Models) -> None:
    if "loaded" not in st.session_state:
        st.session_state.loaded = True
        models.refresh()
    names, key = list(dict.fromkeys([models.current, *models.names, "none"])), f"{models.current}{models.switches}"
    st.selectbox("Model", names, key=f"model {key}", on_change=lambda: models.use(st.session_state[f"model {key}"]))
    _alert(models.refusal)
    _alert(models.problem, _WARNING)
    if models.notice:
        st.html(f"<small>{escape(models.notice)}</small>")


def _turn(turn: Turn) -> None:
    st.chat_message("user").text(turn.question)
    with st.chat_message("assistant"):
        if turn.queued:
            st.caption("Queued: it is taken up after the one before it.")
        elif steps := list(turn.steps):
            with st.expander("Steps", expanded=not turn.html), st.container(gap=None):
                for event in steps:
                    st.html(_step(event))
        if turn.html:
            st.html(turn.html)
        for time, notice in list(turn.alerts):
            _alert(f"{time} {notice.text}", _WARNING if notice.warning else "inherit")
        _alert(turn.error)


def _controls(chat: Chat) -> None:
    research, waiting = chat.research, chat.waits.longest()
    with st.container(horizontal=True, vertical_alignment="center"):
        if chat.busy:
            st.button("Cancel", on_click=chat.researcher.cancel)
            st.text(waiting or "working")
        elif research:
            status, last = research.status(), chat.turns[-1]
            if last.message and last.result and not last.result.answered:
                _button("Research this instead", partial(chat.start_research, last.message))
                if research.uses_web:
                    _button("Search the web for it", partial(chat.send, last.message, web=True))
            _button(*(("Pause", research.pause) if status.state == "running" else ("Continue", chat.go_on)))
            if status.state != "stopped" or not research.summarised:
                _button("Stop and sum up", chat.sum_up)
            tokens = status.stats.prompt_tokens + status.stats.output_tokens
            told = f"{status.state.capitalize()}: cycle {status.cycle}, {status.pages:,} pages, {tokens:,} tokens"
            st.text(f"{told}; {waiting}" if waiting and status.state == "running" else told)


def _button(label: str, action: Callable[[], None]) -> None:
    if st.button(label):
        action()
        st.rerun()


def _step(event: events.Event) -> str:
    match event:
        case events.Planned():
            return _details(f"Planned cycle {event.cycle}", (escape(area.title) for area in event.areas))
        case events.StepStarted(step=step):
            return _details(f"Step {event.number}: {step.action}, {step.why}", [escape(step.detail)])
        case events.Searched():
            found = (f"{escape(one.title)} – {_address(one.url)}" for one in event.found)
            return _details(f"Searched for “{event.query}”", found)
        case events.PageRead():
            return _details(f"Read {event.title}", [_address(event.url), escape(event.excerpt)])
        case events.PageSkipped():
            return _details(f"Skipped {event.url}", [_address(event.url), escape(event.reason)])
        case events.Notice(text=text) | events.ResearchEnded(reason=text):
            return f"<small>{escape(text)}</small>"
    return "<br>"


def _address(url: str) -> str:
    return link(Source(0, url, ""), url)


def _details(summary: str, markup: Iterable[str]) -> str:
    items = "".join(f"<li>{line}</li>" for line in markup if line)
    return f"<details><summary>{escape(summary)}</summary><ul>{items}</ul></details>"
