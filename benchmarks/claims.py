"""Score the check on labelled claims, and on supported claims with one thing altered."""

import argparse
import asyncio
import json
import lzma
import random
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from researcher import check_claim
from researcher.config import Settings
from researcher.models.finder import ModelFinder
from researcher.results import Page
from researcher.retrieve.language import language
from researcher.retrieve.passages import page_sentences, split_sentences
from researcher.util.cache import Cache
from researcher.verify.check import checker_for
from researcher.verify.opinion import supports
from researcher.verify.support import premise_of, with_neighbours

from .scoring import load

NAMES = ["Henderson", "Okafor", "Lisbon", "Toyota", "Margaret", "Nebraska", "Ivanov", "Princeton"]


def alter_number(claim: str, page: str, luck: random.Random) -> str | None:
    if not (found := list(re.finditer(r"\b\d+\b", claim))):
        return None
    match = luck.choice(found)
    return f"{claim[: match.start()]}{int(match[0]) + luck.choice([1, 2, 3, 7])}{claim[match.end() :]}"


def _swap(claim: str, pattern: str, others: list[str], luck: random.Random) -> str | None:
    found, others = list(re.finditer(pattern, claim)), [other for other in others if other not in claim]
    if not found or not others:
        return None
    match = luck.choice(found)
    return claim[: match.start()] + luck.choice(others) + claim[match.end() :]


NAME = r"(?<=[a-z,] )[A-Z][a-z]{3,}"
YEAR = r"\b(?:19|20)\d\d\b"


def negate(claim: str, page: str, luck: random.Random) -> str | None:
    if re.search(r" (not|never) ", claim):
        return re.sub(r" (not|never) ", " ", claim, count=1)
    changed = re.sub(r"\b(is|was|are|were|has|had|have|will|would|can)\b", r"\1 not", claim, count=1)
    changed = re.sub(r" ([a-z]{3,}ed)\b", r" never \1", claim, count=1) if changed == claim else changed
    return changed if changed != claim else None


ALTERATIONS: dict[str, Callable[[str, str, random.Random], str | None]] = {
    "a number": alter_number,
    "a year, to another on the page": lambda claim, page, luck: _swap(claim, YEAR, re.findall(YEAR, page), luck),
    "a name": lambda claim, page, luck: _swap(claim, NAME, NAMES, luck),
    "a name, to another on the page": lambda claim, page, luck: _swap(claim, NAME, re.findall(NAME, page), luck),
    "a negation": negate,
}


def shares(name: str, passed: list[bool]) -> None:
    print(f"passed, of {len(passed)} {name}: {sum(passed) / len(passed):.1%}", flush=True)


@contextmanager
def timed(count: int) -> Iterator[None]:
    check_claim("It loads.", "It loads now.")
    start, cpu = time.monotonic(), time.process_time()
    yield
    wall, cpu = time.monotonic() - start, time.process_time() - cpu
    print(f"{wall / count * 1000:.0f} ms a claim, {cpu / count * 1000:.0f} ms of CPU")


def wice(path: Path) -> None:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        rows = [(row["label"], row["claim"], "\n".join(row["page"])) for row in map(json.loads, file)]
    with timed(len(rows)):
        checks = [(label, check_claim(claim, page)) for label, claim, page in rows]
    good, bad = ([check.score for label, check in checks if label == name] for name in ("supported", "not_supported"))
    print(f"AUC {sum((one > two) + (one == two) / 2 for one in good for two in bad) / len(good) / len(bad):.3f}")
    for name in ("supported", "partially_supported", "not_supported"):
        shares(name, [check.verdict == "supported" for label, check in checks if label == name])
    for name, alter in ALTERATIONS.items():
        luck = random.Random(1)
        altered = [(alter(claim, page, luck), page) for label, claim, page in rows if label == "supported"]
        shares(f"with {name} altered", [check_claim(*pair).verdict == "supported" for pair in altered if pair[0]])


def pairs(path: Path) -> list[tuple[str, str, list[str]]]:
    """Label, sentence and sources: from pairs, or from each sentence of six words or more in whole replies."""
    rows = load(path)
    if "reply" not in rows[0]:
        return [(row["label"], row["claim"], [row["source"]]) for row in rows]
    lines = ((row, re.sub(r"^\s*([-*]|\d+\.)\s+|\*\*", "", line)) for row in rows for line in row["reply"].split("\n"))
    said = ((row, text) for row, line in lines for text in split_sentences(line) if len(text.split()) >= 6)
    return [("faithful" if row["faithful"] else "unfaithful", text, row["passages"]) for row, text in said]


async def meaning(path: Path, model_name: str) -> None:
    """With a model, sentences are checked as the writer checks them."""
    rows, passed = pairs(path), defaultdict(list)
    finder = ModelFinder(Settings(model=model_name), Cache(None))
    model, checker, asked = await finder.find(), checker_for(""), 0
    with timed(len(rows)):
        for label, claim, sources in rows:
            pages = [Page(str(number), "", text) for number, text in enumerate(sources)]
            check = checker.check(claim, [one for page in pages for one in page_sentences(page, language("en"))])
            agreed = check.verdict == "supported"
            if model and agreed and not check.sure:
                agreed, asked = await supports(model, premise_of(with_neighbours(check.support)), claim), asked + 1
            passed[label].append(agreed)
    await finder.close()
    for label, verdicts in passed.items():
        shares(label, verdicts)
    print(f"the language model was asked about {asked}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="WiCE claims (.xz), pairs of source and claim, or rated replies")
    parser.add_argument("--model", default="none", help="the second judge, for pairs and replies")
    options = parser.parse_args()
    wice(options.file) if options.file.suffix == ".xz" else asyncio.run(meaning(options.file, options.model))
