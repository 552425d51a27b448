"""An endless made-up web and a scripted model, for runs that need more pages than any practice set has."""

import itertools
import json
import random
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wordfreq import top_n_list

from tests.servers import Ollama, Server, faithful, html, plan, purpose

QUESTION = "How do glaciers move, and why are glaciers shrinking?"
WORDS = [word for word in top_n_list("en", 20000) if word.isalpha()]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def paragraphs(seed: int, count: int = 16) -> list[str]:
    """About 10 kB of words at their everyday frequencies, with glaciers among them."""
    luck = random.Random(seed)

    def sentence() -> str:
        words = " ".join(luck.choices(WORDS, cum_weights=_ZIPF, k=18))
        return f"{luck.choice(['Glaciers move', 'Shrinking glaciers', 'The ice', 'Many valleys'])} {words}."

    return [" ".join(sentence() for _ in range(5)) for _ in range(count)]


class _Routes(dict[str, Any]):
    """Any /page/N exists."""

    def __init__(self, page: Any) -> None:
        self._page = page

    def get(self, path: str, default: Any = None) -> Any:
        return self._page if path.startswith("/page/") else super().get(path)


@contextmanager
def services(faults: bool = False) -> Iterator[tuple[dict[str, Any], Any]]:
    """Settings that point at the servers, and the model's server. Faults hit a fifth of pages and a few searches."""
    with Server() as web, Ollama() as model:
        sites = [Server() for _ in range(10)]
        luck = random.Random(1)

        def page(request: Any) -> None:
            number = int(request.path.rpartition("/")[2])
            fault = number % 20 if faults else None
            if fault == 0:
                request.reply("", 403)
            elif fault == 1:
                request.reply("", 503)
            elif fault == 2:
                request.reply(html("Just a moment...", "Checking your browser."))
            elif fault == 3 and number % 1000 == 3:
                web.closing.wait(60)
            elif fault != 3:  # or else the connection just closes
                request.reply(html(f"Why glaciers move and shrink, part {number}", *paragraphs(number)))

        def search(request: Any) -> None:
            if faults and luck.random() < 0.02:
                request.reply("", 429, Retry_After=1)
                return
            first = zlib.crc32(request.query["q"].encode())
            urls = [f"{site.url}/page/{first + n}" for n, site in enumerate(luck.sample(sites, 10))]
            request.reply({"results": [{"url": url, "title": QUESTION} for url in urls]})

        def script(body: dict[str, Any]) -> str:
            headings = [f"Glaciers and {' '.join(luck.sample(WORDS[2000:], 2))}" for _ in range(5)]
            plans = {"areas": json.dumps(plan(*headings)), "next_areas": "".join(f"- {one}\n" for one in headings)}
            return plans.get(purpose(body)) or str(faithful(body))

        for site in sites:
            site.routes = _Routes(page)
        web.routes["/search"], model.script = search, script
        yield {"searxng_url": web.url, "ollama_url": model.url, "allow_private_hosts": True}, model
