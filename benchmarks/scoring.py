"""Question files and their scores."""

import csv
import json
import re
from pathlib import Path
from typing import Any

HAN = re.compile("[\u4e00-\u9fff]")
Row = dict[str, Any]


def load(path: Path) -> list[Row]:
    """JSON lines, or SimpleQA's CSV with its `problem` and `answer` columns."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix.lower() == ".csv":
            rows = enumerate(csv.DictReader(file))
            return [{"id": str(n), "question": row["problem"], "answers": [row["answer"]]} for n, row in rows]
        return [json.loads(line) for line in file if line.strip()]


def _plain(text: str) -> str:
    return " ".join(word for word in re.findall(r"[^\W_]+", text.lower()) if word not in ("a", "an", "the"))


def contains(text: str, answers: list[str]) -> bool:
    """As whole words, ignoring case, punctuation and articles; Chinese as a substring."""
    return any(
        _plain(answer).replace(" ", "") in _plain(text).replace(" ", "")
        if HAN.search(answer)
        else f" {_plain(answer)} " in f" {_plain(text)} "
        for answer in answers
    )


def first_words(text: str, words: int) -> str:
    return "".join(re.findall(r"\s*\S+", text)[:words])


def key_facts(report: str, topic: Row) -> float:
    return sum(bool(re.search(fact["pattern"], report, re.IGNORECASE)) for fact in topic["facts"]) / len(topic["facts"])


def opening_facts(report: str, topic: Row) -> float:
    """In the first 900 words, or 2,500 for a wide topic, which has more than ten facts."""
    return key_facts(first_words(report, 900 if len(topic["facts"]) <= 10 else 2500), topic)


def everyday(question: Row, result: Row) -> dict[str, float]:
    plain = re.sub(r"[*`]|\s*\[\d+(, p\. \d+)?\]", "", result["answer"])
    start = first_words(plain, 150 if question["kind"] in ("list", "howto") else 50)
    found = [[bool(re.search(one, start, re.IGNORECASE)) for one in question[key]] for key in ("must", "must_not")]
    right = result["answered"] and all(found[0]) and not any(found[1])
    return {"right": right, "wrong": result["answered"] and not right, "declined": not result["answered"]}


def chat(question: Row, result: Row) -> dict[str, float]:
    def stems(text: str) -> set[str]:
        return {word[:6] for word in re.findall(r"[^\W\d_]{4,}|\d+", text.lower())}

    if not question["answerable"]:
        return {"unanswerable declined": not result["answered"]}
    cited = {number for claim in result["claims"] for number in claim["sources"]}
    pages = {source["url"].rpartition("/")[2] for source in result["sources"] if source["n"] in cited}
    wanted = stems(question["reference"]) - stems(question["question"])
    covers = len(wanted & stems(first_words(result["answer"], 150))) >= 0.3 * len(wanted)
    return {"answerable right": result["answered"] and covers and not pages.isdisjoint(question["pages"])}


def score(question: Row, result: Row, evidence_characters: int) -> dict[str, float]:
    if "facts" in question:
        report = result["report"]
        whole = key_facts(report, question)
        quotes = sum(claim["quoted"] for claim in result["claims"]) / max(1, len(result["claims"]))
        copied = sum(one["quoted"] or one["text"] in one["quotes"] for one in result["claims"]) / max(
            1, len(result["claims"])
        )
        scores = {"key facts": opening_facts(report, question), "key facts, whole report": whole}
        return scores | {"quotes": quotes, "word for word": copied, "words": len(report.split())}
    if "must" in question:
        return everyday(question, result)
    if "history" in question:
        return chat(question, result)
    if not question["answers"]:
        return {"declined": not result["answered"]}
    evidence = " ".join(item["text"] for item in result["evidence"])[:evidence_characters]
    return {
        "right": result["answered"] and contains(first_words(result["answer"], 60), question["answers"]),
        "recall": contains(evidence, question["answers"]),
        "declined": not result["answered"],
    }


def stray_numbers(result: Row, pages: dict[str, str]) -> int:
    """Numbers in claims that their cited pages lack. It shares no code with the product's check."""
    urls = {source["n"]: source["url"] for source in result["sources"]}
    stray = 0
    for claim in (claim for claim in result["claims"] if claim["kind"] != "calculation"):
        cited = " ".join(pages[urls[n]] for n in claim["sources"] or urls).replace(",", "")
        stray += sum(number not in cited for number in re.findall(r"\d+(?:\.\d+)?", claim["text"].replace(",", "")))
    return stray
