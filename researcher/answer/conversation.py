"""The conversation so far, from the forms in which callers give it."""

from collections.abc import Mapping, Sequence

from ..errors import UsageError
from ..render.result import Result
from ..results import Turn
from ..util.text import clean
from ..util.urls import is_web

Earlier = Result | Sequence[Result | Mapping[str, object]] | None
MOST_TURNS = 12  # those kept. Older ones rarely hold the subject, and each costs prompt tokens.
LONGEST_TURN = 4000  # characters


def history_of(earlier: Earlier) -> list[Turn]:
    """System and tool messages are passed over. Raises UsageError for anything that isn't a conversation."""
    given = [earlier] if isinstance(earlier, Result) else [] if earlier is None else earlier
    remedy = 'Give a list such as [{"role": "user", "content": "…"}, {"role": "assistant", "content": "…"}].'
    if not isinstance(given, list | tuple):
        raise UsageError(f"The conversation can't be a {type(given).__name__}. {remedy}")
    turns: list[Turn] = []
    for number, one in enumerate(given, 1):
        if isinstance(one, Result):
            own = one.conversation or exchange(one.question, one)
            turns += own[-2:] if turns else own
            continue
        role, content = (one.get("role"), one.get("content")) if isinstance(one, Mapping) else (None, None)
        role = role.strip().lower() if isinstance(role, str) else None
        if role in ("user", "assistant") and isinstance(content, str):
            turns.append(Turn(role == "user", clean(content)[:LONGEST_TURN]))
        elif role not in ("system", "developer", "tool"):
            raise UsageError(f"Message {number} of the conversation needs a role and text as its content. {remedy}")
    return turns[-MOST_TURNS:]


def exchange(message: str, result: Result) -> list[Turn]:
    return [Turn(True, message), Turn(False, result.answer, result)]


def carry_on(result: Result, history: Sequence[Turn], message: str) -> Result:
    """Let the result stand for the whole conversation, as the next call's `earlier`."""
    said = Result(result.question, lead=result.lead, note=result.note, sections=result.sections, sources=result.sources)
    result.conversation = [*history, *exchange(message, said)][-MOST_TURNS:]
    return result


def is_private(history: Sequence[Turn]) -> bool:
    """Whether an answer in it drew on the user's own files."""
    return any(not is_web(source.url) for turn in history if turn.writeup for source in turn.writeup.sources)
