"""Indexes of papers. Their replies hold the abstracts, which serve as evidence with no page to fetch."""

import asyncio
import re
from datetime import UTC, datetime, timedelta
from typing import Any
from xml.etree import ElementTree

from ..config import Settings
from ..errors import SearchError
from ..results import SearchResult
from ..util.http import AGENT
from .base import key_in, parsing, request

ATOM = {"": "http://www.w3.org/2005/Atom"}
COMMON = 1e-3  # a word with this share of everyday text is no keyword
DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


class _Index:
    knows_sites = False

    def __init__(self, settings: Settings) -> None:
        self._days = DAYS.get(settings.recency.lower())
        self._contact = settings.contact


def _keywords(query: str) -> list[str]:
    """These indexes want every word of a query to occur, and read punctuation as operators."""
    from wordfreq import get_frequency_dict

    shares = get_frequency_dict("en", "small")
    said = re.findall(r"\w+", query.lower())
    return ([word for word in said if shares.get(word, 0) < COMMON] or said)[:20]


class ArXiv(_Index):
    """A result's address is the paper's PDF."""

    name = "arxiv"
    interval = 3.0
    url = "https://export.arxiv.org/api/query"

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        search = " OR ".join(f"all:{word}" for word in _keywords(query))
        if self._days:
            now = datetime.now(UTC)
            search = f"({search}) AND submittedDate:[{now - timedelta(self._days):%Y%m%d%H%M} TO {now:%Y%m%d%H%M}]"
        params = {"search_query": search, "max_results": limit, "sortBy": "relevance"}
        response = await request("GET", self.url, contact=self._contact, params=params)
        results = []
        with parsing():
            feed = ElementTree.fromstring(response.content)
            if not feed.tag.endswith("feed"):
                raise ValueError(feed.tag)
            for entry in feed.iterfind("entry", ATOM):
                page, title, text, date = (
                    entry.findtext(tag, "", ATOM) for tag in ("id", "title", "summary", "published")
                )
                if "/api/errors" in page:  # errors come as an entry
                    raise SearchError(f"reported an error ({text})")
                pdf = entry.find("link[@title='pdf']", ATOM)
                address = page if pdf is None else pdf.attrib["href"]
                results.append(SearchResult(title, address, text, abstract_url=page, published=date[:10]))
        return results


class OpenAlex(_Index):
    name = "openalex"
    interval = 0.25
    url = "https://api.openalex.org/works"

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        since = [f"from_publication_date:{datetime.now(UTC) - timedelta(self._days):%Y-%m-%d}"] if self._days else []
        params = {
            "search": " ".join(_keywords(query)),
            "filter": ",".join(["has_abstract:true", "is_retracted:false", *since]),
            "select": "id,doi,display_name,publication_date,abstract_inverted_index",
            "per_page": limit,
        } | ({"api_key": key} if (key := key_in("OPENALEX_API_KEY")) else {})
        lasting = dict.fromkeys((401, 403, 409), "needs a key that works. Put a free one in OPENALEX_API_KEY")
        response = await request("GET", self.url, lasting, contact=self._contact, params=params)
        with parsing():
            return list(map(_work, response.json()["results"]))


def _work(work: dict[str, Any]) -> SearchResult:
    """An abstract comes as each word with its places."""
    placed = sorted(
        (place, word) for word, places in (work["abstract_inverted_index"] or {}).items() for place in places
    )
    address, text = work["doi"] or work["id"], " ".join(word for _, word in placed)
    title = re.sub(r"</?\w+>", "", work["display_name"] or "")
    return SearchResult(
        title, address, text, abstract_url=address * bool(text), published=work["publication_date"] or ""
    )


class PubMed(_Index):
    name = "pubmed"
    interval = 1.0  # a search is two requests, and three a second are allowed
    url = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"

    async def search(self, query: str, limit: int) -> list[SearchResult]:
        term = f"({' '.join(_keywords(query))}) AND hasabstract NOT retracted publication[pt]"
        recent = {"datetype": "pdat", "reldate": self._days} if self._days else {}
        found = await self._call("esearch", term=term, retmax=limit, sort="relevance", **recent)
        if not (numbers := [one.text or "" for one in found.iterfind("IdList/Id")]):
            return []
        await asyncio.sleep(self.interval / 3)
        fetched = await self._call("efetch", id=",".join(numbers))
        papers = {one.findtext("PMID"): one for one in fetched.iterfind("PubmedArticle/MedlineCitation")}
        return [_paper(number, papers[number]) for number in numbers if number in papers]

    async def _call(self, tool: str, **params: object) -> ElementTree.Element:
        params |= {"db": "pubmed", "retmode": "xml", "tool": AGENT}
        response = await request("GET", f"{self.url}/{tool}.fcgi", contact=self._contact, params=params)
        with parsing():
            reply = ElementTree.fromstring(response.content)
        if error := reply.findtext("ERROR"):
            raise SearchError(f"reported an error ({error})")
        return reply


def _paper(number: str, citation: ElementTree.Element) -> SearchResult:
    for raised in citation.iter("sup"):  # or 10<sup>6</sup> would read 106
        raised.text = f"^{raised.text or ''}"
    title = "".join(text for one in citation.iterfind("Article/ArticleTitle") for text in one.itertext())
    parts = citation.iterfind("Article/Abstract/AbstractText")
    text = " ".join(f"{one.get('Label', '').capitalize()}: ".lstrip(": ") + "".join(one.itertext()) for one in parts)
    address, year = f"https://pubmed.ncbi.nlm.nih.gov/{number}/", citation.findtext(".//PubDate/Year", "")
    return SearchResult(title, address, text, abstract_url=address * bool(text), published=year)
