"""A result as terminal text. Outside text only ever becomes rich `Text`, so it can't be read as markup."""

from collections.abc import Iterable
from dataclasses import replace

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from ..results import Source
from . import layout


def draw(parts: Iterable[layout.Part]) -> list[RenderableType]:
    return [_part(part) for part in parts]


def _part(part: layout.Part) -> RenderableType:
    match part:
        case layout.Heading():
            return Text(f"\n{part.text}", "bold")
        case layout.Paragraph():
            return Text(" ").join(map(_statement, part.statements))
        case layout.Items():
            numbered = enumerate(part.statements, part.first)
            return hanging((f"{n:>2}." if part.numbered else " •", _statement(one)) for n, one in numbered)
        case layout.Table():
            table = Table(*(Column(Text(name), overflow="fold") for name in part.header), box=box.SIMPLE_HEAD)
            for row in part.rows:
                table.add_row(*map(_statement, row))
            return table
        case layout.Code(statement=code):
            return Text("\n").join([Text(code.text), _statement(replace(code, text=""))])
        case layout.Sources():
            return hanging(
                (f"[{one.n}]", Text.assemble(one.dated_title, " ", (one.url, link_style(one)))) for one in part.sources
            )


def _statement(said: layout.Statement) -> Text:
    text = Text(f"{said.text} ")
    for citation in said.citations:
        text.append(citation.label, link_style(citation.source))
    text.rstrip()
    return text.append(said.remark, "dim")


def link_style(source: Source) -> str:
    target = layout.link_target(source)
    return f"cyan link {target}" if target else "cyan"


def hanging(rows: Iterable[tuple[str, Text]]) -> Table:
    """Lines with a mark in front, wrapped under themselves."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, style="dim")
    grid.add_column(overflow="fold")
    for mark, text in rows:
        grid.add_row(Text(mark), text)
    return grid
