"""The engine's events as lines of progress."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from .. import events
from ..render.terminal import hanging
from ..util.text import count, one_line, shorten
from . import display


def lines(event: events.Event) -> Iterator[RenderableType]:
    match event:
        case events.Notice():
            yield Text(one_line(event.text), "yellow" if event.warning else "dim")
        case events.Planned():
            yield from display.plan(event.cycle, event.areas, event.planned_by)
        case events.StepStarted():
            yield Text(one_line(f"Step {event.number}: {event.step.action}, {event.step.why}"))
        case events.Searched():
            yield _step("search", f"{event.query} ({count(event.results, 'result')})")
        case events.PageRead():
            yield _step("read", shorten(event.title, 70))
        case events.PageSkipped():
            yield _step("skip", f"{event.url}: {event.reason}")
        case events.AreaFinished():
            yield Text(
                f"  ✓ {event.title}: {count(event.sources, 'source') if event.sources else 'nothing new'}", "green"
            )
        case events.ResearchEnded():
            yield Text(one_line(event.reason), "red" if event.failed else "")


def _step(verb: str, text: str) -> RenderableType:
    return hanging([(f"  {verb:<6}", Text(one_line(text), "dim"))])
