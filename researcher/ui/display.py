"""What the terminal shows besides a report: status, plans, steps, costs and quotes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from ..render.layout import byline
from ..render.result import Result
from ..render.terminal import hanging, link_style
from ..results import Area, Source, Stats, Step
from ..util.text import count, one_line

if TYPE_CHECKING:
    from ..research.control import Status
    from ..session.listing import Listed

_BARS = "▁▂▃▄▅▆▇█"


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def table(rows: Iterable[tuple[str, str]]) -> Table:
    return hanging((mark, Text(text)) for mark, text in rows)


def cost(stats: Stats) -> str:
    tokens = count(stats.prompt_tokens + stats.output_tokens, "token")
    used = [clock(stats.seconds), count(stats.pages, "page"), count(stats.model_calls, "model call"), tokens]
    return ", ".join(used + _paid(stats))


def _paid(stats: Stats) -> list[str]:
    spent = {"paid token": stats.paid_tokens, "paid search": stats.paid_searches}
    return [count(number, what) for what, number in spent.items() if number]


def steps(result: Result) -> RenderableType:
    titles = {source.url: source.title for source in result.sources}

    def told(step: Step) -> Text:
        pages = "".join(f"\n{url} {titles.get(url, '')}".rstrip() for url in map(one_line, step.pages))
        return Text.assemble(f"{one_line(step.detail)} ".lstrip(), (f"({step.why}){pages}", "dim"))

    return hanging((f"{number}. {step.action}", told(step)) for number, step in enumerate(result.steps, 1))


def footer(result: Result) -> Text:
    failed = f" {count(len(result.left_out), 'sentence')} failed the check." if result.left_out else ""
    return Text(f"\n{byline(result)}{failed} ({cost(result.stats)})", "dim")


def source_quotes(result: Result, source: Source) -> Iterator[RenderableType]:
    """What a source was cited for, each quote among its neighbours."""
    yield Text.assemble((f"[{source.n}] {source.dated_title}\n", "bold"), (source.url, link_style(source)))
    cited = (quote for claim in result.claims for quote in claim.quotes if quote.url == source.url)
    for quote in dict.fromkeys(cited) or [quote for quote in result.evidence if quote.url == source.url]:
        page = f" (p. {quote.page})" if quote.page else ""
        text = Text.assemble(
            (quote.before, "dim"), " " * bool(quote.before), (quote.text, "bold"), " ", (quote.after + page, "dim")
        )
        yield hanging([(" »", text)])


def plan(cycle: int, areas: Iterable[Area], planned_by: str) -> Iterator[RenderableType]:
    yield Text.assemble((f"\nCycle {cycle}: focus areas", "bold"), (f", planned by {planned_by}", "dim"))
    yield hanging((f"  priority {area.priority}", Text(area.title)) for area in areas)


def focus(status: Status) -> RenderableType:
    if not status.areas:
        return Text("No focus areas yet: they are being planned." if status.state == "running" else "No focus areas.")
    order = ("writing", "gathered", "searching", "queued", "done")
    rows = sorted(enumerate(status.areas, 1), key=lambda row: (order.index(row[1].state), -row[1].priority))
    return hanging(
        (
            f"{number:>2}. {area.state:<9} priority {area.priority}",
            Text(area.title, "bold" if area.state in order[:3] else ""),
        )
        for number, area in rows
    )


def status_lines(status: Status) -> Iterator[RenderableType]:
    stats = status.stats
    yield Text(status.topic, "bold")
    yield Text(
        f"{status.state.capitalize()}, cycle {status.cycle}: {count(status.pages, 'page')}, "
        f"{count(stats.searches, 'search')}, {clock(stats.seconds)}, "
        f"{stats.prompt_tokens:,} tokens read and {stats.output_tokens:,} written"
    )
    if paid := _paid(stats):
        yield Text(f"Used: {' and '.join(paid)}")
    if status.areas:
        yield hanging(
            (f"{'█' * min(area.sources, 5):░<5} {count(area.sources, 'source'):<9}", Text(area.title))
            for area in status.areas
        )
    if recent := status.new_pages[-20:]:
        bars = "".join(_BARS[-(-pages * 7 // max(1, *recent))] for pages in recent)
        yield Text(f"New pages by cycle: {bars} (latest: {', '.join(map(str, recent[-5:]))})")


def sessions(listed: list[Listed], folder: str) -> RenderableType:
    if not listed:
        return Text(f"There are no sessions in {folder}.")

    def line(one: Listed) -> Text:
        size = f"{count(one.cycles, 'cycle')}, {count(one.pages, 'page')}{', summarised' * one.summarised}"
        return Text(one_line(one.error), "yellow") if one.error else Text.assemble(one.topic, (f" ({size})", "dim"))

    return hanging((f"{one.number:>3}  {one.date[:16]}", line(one)) for one in listed)
