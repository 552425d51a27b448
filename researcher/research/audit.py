"""Check a session's claims again, against the pages as the file now holds them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..results import Claim, cells_of
from ..retrieve.index import Index
from ..retrieve.language import Language, language_of
from ..session.file import SessionFile
from ..session.records import Finding, Writing
from ..verify import statements
from ..verify.calculate import is_worked_from
from ..verify.check import checker_for

MAX_CHARACTERS = 200_000  # of a page, searched for the names in a claim


@dataclass(frozen=True)
class Audited:
    record: str
    claim: str
    problem: str  # "" if the claim holds


def audit(path: Path) -> Iterator[Audited]:
    """Raises ModelError if there are sentences to check, and the checking model can't be had."""
    index, writings, topic = Index(), [], ""
    for entry in SessionFile(path).read():
        topic = topic or getattr(entry, "topic", "")
        if isinstance(entry, Finding) and (entry.page.local or entry.page.url not in index.titles):
            index.add(entry.page)
        elif isinstance(entry, Writing):
            writings.append(entry)
    for writing in writings:
        result, framing = writing.result, ""
        # The user may have asked for it in another language than the question's.
        written = " ".join(claim.text for claim in result.claims if claim.kind == "written")
        language = language_of(f"{written[:800]} {result.question if writing.kind != 'SECTION' else topic}")
        for claim in [*result.lead, *(claim for section in result.sections for claim in section.claims)]:
            if claim.kind == "framing":
                framing = claim.text
            elif claim.kind != "inference":
                yield Audited(
                    f"{writing.kind}: {result.question}", claim.text, _problem(claim, framing, index, language)
                )


def _problem(claim: Claim, framing: str, index: Index, language: Language) -> str:
    if not claim.quotes:
        return "it cites no source"
    support = []
    for quote in claim.quotes:
        if quote.url not in index.titles:
            return f"its source {quote.url} is no longer in the file"
        if not (sentence := index.sentence(quote, language)):
            return f"{quote.url} no longer says “{quote.text}”"
        support.append(sentence)
    if claim.kind == "quoted":
        text = "".join(cells_of(claim.text)[1:])[1:-1] if claim.shape == "row" else claim.text
        wordings = (wording for one in support for wording in (one.text, one.reading, *one.reading.split("; ")))
        return "" if text in wordings else "it is not the source's wording"
    if claim.kind == "calculation":
        return "" if is_worked_from(claim.text, [one.reading for one in support], language) else "it doesn't work out"
    checker = checker_for(claim.text if language.code != "en" else "", support[0].block.text)
    pages = (
        f"{index.titles[url][0]} {index.opening(url, MAX_CHARACTERS)}" for url in {one.url for one in claim.quotes}
    )
    known = frozenset(language.terms(" ".join(pages)))
    own = support[: max(1, len(support) - claim.sites + 1)]  # the quotes of sites that only agree come last
    said = _statements(claim, framing, language)
    reasons = (checker.check(text, support).reason and checker.judge(text, own, known).reason for text in said)
    return next(filter(None, reasons), "")


def _statements(claim: Claim, framing: str, language: Language) -> list[str]:
    """`framing` is the lead-in or the table's header that it stands under."""
    if claim.shape == "row":
        row, *cells = cells_of(claim.text)
        columns = zip(cells, cells_of(framing)[1:], strict=False)
        return [statements.of_cell(cell, row, column, language) for cell, column in columns if cell]
    return (
        [claim.text] if claim.shape == "sentence" else list(statements.of_item(claim.text, framing, language).values())
    )
