"""Results as terminal text. Outside text only ever becomes rich `Text`, so it can't be read as markup."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from ..markdown import UNKNOWN, byline, dated_title, link_target, remark, wording
from ..results import Area, Claim, Result, Source, Stats, Step
from ..text import count, one_line

if TYPE_CHECKING:
    from ..research.study import Status
    from ..session.listing import Listed

_BARS = "▁▂▃▄▅▆▇█"


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def _link(source: Source) -> str:
    target = link_target(source)
    return f"cyan link {target}" if target else "cyan"


def sentence(result: Result, claim: Claim) -> Text:
    text = Text(f"{wording(claim)} ")
    for label, quotes in result.citations(claim):
        text.append(f"[{label}]", _link(next(source for source in result.sources if source.url == quotes[0].url)))
    text.rstrip()
    return text.append(remark(result, claim), "dim")


def heading(title: str) -> Text:
    return Text(f"\n{title}", "bold")


def hanging(rows: Iterable[tuple[str, Text]]) -> Table:
    """Lines with a mark in front, wrapped under themselves."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, style="dim")
    grid.add_column(overflow="fold")
    for mark, text in rows:
        grid.add_row(Text(mark), text)
    return grid


def table(rows: Iterable[tuple[str, str]]) -> Table:
    return hanging((mark, Text(text)) for mark, text in rows)


def body(result: Result) -> Iterator[RenderableType]:
    """Everything after the direct answer."""
    for section in result.sections:
        yield heading(section.title)
        if prose := [sentence(result, claim) for claim in section.claims if claim.kind != "quoted"]:
            yield Text(" ").join(prose)
        if quotes := [(" •", sentence(result, claim)) for claim in section.claims if claim.kind == "quoted"]:
            yield hanging(quotes)
    if result.unknown:
        yield heading(UNKNOWN)
        yield hanging((" •", Text(line)) for line in result.unknown)
    if result.cited:
        yield heading("Sources")
        yield hanging(
            (f"[{source.n}]", Text.assemble(dated_title(source), " ", (source.url, _link(source))))
            for source in result.cited
        )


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
    yield Text.assemble((f"[{source.n}] {dated_title(source)}\n", "bold"), (source.url, _link(source)))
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
