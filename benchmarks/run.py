"""Score the product on question files, through its public library. See docs/benchmarks.md."""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import mean

from researcher import Researcher, ResearchError

from .scoring import Row, contains, first_words, load, opening_facts, score, stray_numbers


@contextmanager
def fresh_researcher(options: argparse.Namespace) -> Iterator[Researcher]:
    names = ("config", "model", "ollama_url", "searxng_url", "evidence_tokens")
    settings = {name: getattr(options, name) for name in names}
    with (
        tempfile.TemporaryDirectory() as folder,
        Researcher(
            **settings, allow_private_hosts=options.private, cache_dir=folder, sessions_dir=options.keep or folder
        ) as made,
    ):
        yield made


def product(question: Row, options: argparse.Namespace, evidence_characters: int) -> tuple[dict[str, float], Row]:
    """Each question gets a new Researcher and an empty cache, unless one is shared."""
    start = time.monotonic()
    with nullcontext(options.shared) if options.shared else fresh_researcher(options) as researcher:
        if "facts" in question:
            result = researcher.research(question["question"], cycles=options.cycles).to_dict()
        else:
            search = researcher.agentic_search if options.deep else researcher.quick_search
            result = search(question["question"], earlier=question.get("history")).to_dict()
        seconds = time.monotonic() - start
        urls = [source["url"] for source in result["sources"]]
        pages = {url: f"{page.title} {page.text}" for url, page in zip(urls, researcher.open_url(urls), strict=True)}
    stats = result["stats"]
    return score(question, result, evidence_characters) | {
        "seconds": seconds,
        "tokens": stats["prompt_tokens"] + stats["output_tokens"],
        "model calls": stats["model_calls"],
        "model share": stats["model_seconds"] / seconds,
        "check share": stats["check_seconds"] / seconds,
        "stray numbers": stray_numbers(result, pages),
    }, result


def from_memory(question: Row, options: argparse.Namespace) -> tuple[dict[str, float], Row]:
    """The model alone, with no search."""
    import ollama

    is_topic = "facts" in question
    prompt = f"{question['question']}\n{'Write a thorough report.' if is_topic else 'Answer in one sentence.'}"
    settings = {"num_ctx": 8192, "num_predict": 1800 if is_topic else 60, "temperature": 0.2}
    reply = ollama.Client(options.ollama_url).chat(
        options.model, [{"role": "user", "content": prompt}], options=settings
    )
    text = reply.message.content or ""
    if is_topic:
        return {"key facts": opening_facts(text, question)}, {"answer": text}
    return {"right": contains(first_words(text, 60), question["answers"])}, {"answer": text}


def summary(name: str, rows: list[dict[str, float]]) -> str:
    counted = ("seconds", "tokens", "model calls", "stray numbers", "words")
    means = {
        key: mean(row[key] for row in rows if key in row) for key in dict.fromkeys(key for row in rows for key in row)
    }
    figures = (f"{key} {value:.1f}" if key in counted else f"{key} {value:.1%}" for key, value in means.items())
    failed = sum("failed" in row for row in rows)
    return f"{name} ({len(rows) - failed}{f', and {failed} that failed' * bool(failed)}): {', '.join(figures)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="JSON lines, or SimpleQA's CSV")
    parser.add_argument("--searxng-url", help="without it, the default search on the live web")
    parser.add_argument("--allow-private-hosts", dest="private", action="store_true")
    parser.add_argument("--model", default="none")
    parser.add_argument("--ollama-url")
    parser.add_argument("--evidence-tokens", type=int)
    parser.add_argument(
        "--evidence-characters", type=int, help="recall is taken over this much (1,300; multihop 2,600)"
    )
    parser.add_argument("--deep", action="store_true", help="answer with the browsing agent")
    parser.add_argument("--config", help="an llm_config.py, for another model server")
    parser.add_argument("--cycles", type=int, default=1)
    parser.add_argument("--limit", type=int, help="only the first so many of each file")
    parser.add_argument("--skip", type=int, default=0, help="start after this many")
    parser.add_argument("--ids", help="only these questions, with commas")
    parser.add_argument("--no-search", action="store_true", help="score the model's memory instead")
    parser.add_argument("--peer", type=Path, help="score what peer.py printed")
    parser.add_argument("--log", type=Path, help="append every result here")
    parser.add_argument("--keep", help="keep the session files in this folder")
    parser.add_argument("--warm", action="store_true", help="share one Researcher: quicker, but the times mean nothing")
    options = parser.parse_args()
    with fresh_researcher(options) if options.warm else nullcontext() as options.shared:
        score_files(options)


def score_files(options: argparse.Namespace) -> None:
    for run in load(options.peer) if options.peer else []:
        facts = opening_facts(run["report"], run)
        print(summary(f"peer {run['id']}", [{"key facts": facts, "seconds": run["seconds"]}]))
    for path in options.files:
        questions = [one for one in load(path) if not options.ids or one["id"] in options.ids.split(",")]
        characters = options.evidence_characters or (2600 if "multihop" in path.name else 1300)
        rows = []
        for question in questions[options.skip :][: options.limit]:
            try:
                row, result = (
                    from_memory(question, options) if options.no_search else product(question, options, characters)
                )
            except ResearchError as error:
                row, result = {"failed": 1.0}, {"error": str(error)}
            rows.append(row)
            if options.log:
                with options.log.open("a", encoding="utf-8") as log:
                    log.write(json.dumps({"question": question, "scores": row, "result": result}) + "\n")
        print(summary(path.stem, rows), flush=True)


if __name__ == "__main__":
    main()
