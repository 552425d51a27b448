"""Check a session's claims again, against the pages as the file now holds them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..results import Claim
from ..retrieve.index import Index
from ..retrieve.language import Language, language_of
from ..session.file import SessionFile
from ..session.records import Finding, Writing
from ..verify.check import checker_for

MAX_CHARACTERS = 200_000  # of a page, searched for the names in a claim


@dataclass(frozen=True)
class Audited:
    record: str
    claim: str
    problem: str  # "" if the claim holds


def audit(path: Path) -> Iterator[Audited]:
    index, writings, topic = Index(), [], ""
    for entry in SessionFile(path).read():
        topic = topic or getattr(entry, "topic", "")
        if isinstance(entry, Finding):
            index.add(entry.page)
        elif isinstance(entry, Writing):
            writings.append(entry)
    for writing in writings:
        result = writing.result
        language = language_of(result.question if writing.kind != "SECTION" else topic)
        for claim in result.claims:
            if claim.kind != "inference":
                yield Audited(f"{writing.kind}: {result.question}", claim.text, _problem(claim, index, language))


def _problem(claim: Claim, index: Index, language: Language) -> str:
    if not claim.quotes:
        return "it cites no source"
    support = []
    for quote in claim.quotes:
        if quote.url not in index.titles:
            return f"its source {quote.url} is no longer in the file"
        if not (sentence := index.sentence(quote, language)):
            return f"{quote.url} no longer says “{quote.text}”"
        support.append(sentence)
    if claim.kind == "calculation":
        return ""  # its operands' quotes stand, and code did the rest
    if claim.kind == "quoted":
        return "" if any(claim.text in (one.text, one.reading) for one in support) else "it is not the source's wording"
    checker = checker_for(claim.text, support[0].block.text)
    page_text = (index.opening(url, MAX_CHARACTERS) + index.titles[url][0] for url in {one.url for one in claim.quotes})
    known = frozenset(language.terms(" ".join(page_text)))
    # The quotes of sites that only agree come last.
    own = support[: max(1, len(support) - claim.sites + 1)]
    return checker.judge(claim.text, own, known).reason and checker.check(claim.text, support).reason
