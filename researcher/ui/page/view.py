"""Draw the page. Streamlit reads most text as Markdown, so outside text goes only to `st.text`, or escaped to HTML."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from html import escape

import streamlit as st

from researcher import Research, ResearchError, events
from researcher.render.html import fragment

from .chat import DEPTHS, Chat, Turn

_DEPTH_HELP = ("one search", "a few steps", "until you stop it")


def show(chat: Chat) -> None:
    st.set_page_config("web-llm")
    drawn = (chat.busy, chat.state)

    @st.fragment(run_every=0.7 if chat.busy or chat.state == "running" else None)
    def conversation() -> None:
        if (chat.busy, chat.state) != drawn:
            st.rerun()
        for turn in chat.turns:
            _turn(turn)
        _controls(chat)

    with st.sidebar:
        _sidebar(chat)
    if not chat.turns:
        st.title("web-llm", anchor=False)
        st.write("Ask a question. Every sentence of the answer is checked against a page that it cites.")
    conversation()
    hint = "Ask about this research" if chat.research else "Ask a question"
    if question := st.chat_input(hint, key="question", disabled=chat.busy):
        chat.send(question)
        st.rerun()


def _attempt(action: Callable[[], object]) -> None:
    try:
        action()
    except ResearchError as error:
        _problem(str(error))


def _problem(text: str) -> None:
    st.html(f'<p role="alert" style="color: #d33">{escape(text)}</p>')


def _sidebar(chat: Chat) -> None:
    def set_depth() -> None:
        chat.depth = st.session_state.depth

    _model(chat)
    st.session_state.depth = chat.depth
    st.radio("Depth", DEPTHS, captions=_DEPTH_HELP, key="depth", on_change=set_depth)
    st.button("New chat", on_click=chat.clear, disabled=chat.busy, width="stretch")
    past = {one.file: f"{one.number}. {one.topic}" for one in reversed(chat.researcher.sessions()) if not one.error}
    if past and (path := st.selectbox("Past research", past, format_func=past.__getitem__)):
        st.button("Reopen", on_click=chat.reopen, args=(path,), disabled=chat.busy, width="stretch")
    if chat.research:
        _downloads(chat.research)


def _model(chat: Chat) -> None:
    if "models" not in st.session_state:  # asked for once each time that the page is loaded
        st.session_state.models = []
        with suppress(ResearchError):  # connecting says what is wrong
            st.session_state.models = chat.researcher.models()
    names = [*st.session_state.models, "none"]
    st.session_state.model = "none"
    _attempt(lambda: st.session_state.update(model=chat.researcher.connect(on_event=chat.model_notes.hear) or "none"))
    change = partial(_attempt, lambda: chat.use_model(st.session_state.model))
    st.selectbox("Model", list(dict.fromkeys([st.session_state.model, *names])), key="model", on_change=change)
    for note in list(chat.model_notes.steps):
        st.html(_step(note))


def _downloads(research: Research) -> None:
    path = research.path
    report = path.with_suffix(".html").name
    st.download_button("Download the report", lambda: research.report().render("html"), report, width="stretch")
    st.download_button("Download the session file", path.read_bytes, path.name, width="stretch")


def _turn(turn: Turn) -> None:
    shown = turn.result or turn.so_far
    st.chat_message("user").text(turn.question)
    with st.chat_message("assistant"):
        with st.expander("Steps", expanded=shown is None), st.container(gap=None):
            for event in list(turn.steps):
                st.html(_step(event))
        if shown:
            st.html(fragment(shown))
        if turn.error:
            _problem(turn.error)


def _controls(chat: Chat) -> None:
    research = chat.research
    with st.container(horizontal=True, vertical_alignment="center"):
        if chat.busy:
            st.button("Cancel", on_click=chat.researcher.cancel)
            st.caption("Working…")
        elif research:
            status = research.status()
            if status.state == "running":
                st.button("Pause", on_click=research.pause)
            else:
                st.button("Continue", on_click=_attempt, args=(research.start,))
            if status.state != "stopped" or not research.summarised:
                st.button("Stop and sum up", on_click=chat.sum_up, type="primary")
            tokens = status.stats.prompt_tokens + status.stats.output_tokens
            st.caption(f"{status.state.capitalize()}: cycle {status.cycle}, {status.pages:,} pages, {tokens:,} tokens")


def _step(event: events.Event) -> str:
    match event:
        case events.Planned():
            return _details(f"Planned cycle {event.cycle}", (area.title for area in event.areas))
        case events.StepStarted(step=step):
            return _details(f"Step {event.number}: {step.action}, {step.why}", [step.detail])
        case events.Searched():
            return _details(f"Searched for “{event.query}”", (f"{one.title} – {one.url}" for one in event.found))
        case events.PageRead():
            return _details(f"Read {event.title}", [event.url, event.excerpt])
        case events.PageSkipped():
            return _details(f"Skipped {event.url}", [event.reason])
        case events.Notice(text=text) | events.ResearchEnded(reason=text):
            return f"<small>{escape(text)}</small>"
    return "<br>"


def _details(summary: str, lines: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines if line)
    return f"<details><summary>{escape(summary)}</summary><ul>{items}</ul></details>"
