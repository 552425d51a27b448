"""A full-text index of pages. It lives in a temporary file, so memory stays flat however long the research runs."""

import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from ..errors import SessionError
from ..results import Page, Quote
from .language import Language, pair_han, words
from .passages import Block, Sentence, blocks, sentences

_SCHEMA = """
pragma journal_mode = off;
pragma synchronous = off;
create table page(id integer primary key, url unique, title, published, text, first, last);
create table block(id integer primary key, page, heading, header, number, text);
create virtual table words using fts5(context, text, content='', tokenize='porter unicode61 remove_diacritics 2');
insert into words(words, rank) values('automerge', 16);  -- merging less often makes reopening quicker
"""
_BLOCKS = "select url, title, heading, header, number, block.text from block join page on page.id = block.page"
# Calling Python needs its lock, so text in plain ASCII, which has nothing to pair, does without.
_PAIRED = "case length({0}) when length(cast({0} as blob)) then {0} else pair_han({0}) end"
_INDEX_WORDS = f"""
insert into words(rowid, context, text)
select block.id, {_PAIRED.format("title || ' ' || heading")}, {_PAIRED.format("block.text")}
from block join page on page.id = block.page where block.id > ?
"""
MAX_QUERY_WORDS = 16


class Index:
    def __init__(self, pages: Iterable[Page] = ()) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_SCHEMA)
        self._lock = threading.Lock()
        self._db.create_function("pair_han", 1, pair_han)
        self._blocks = self._indexed = 0  # how many are stored, and how many of those have their words indexed
        self._filling = False
        self.titles: dict[str, tuple[str, str]] = {}  # each page's title and date, by address
        for page in pages:
            self.add(page)

    def __len__(self) -> int:
        return len(self.titles)

    def add(self, page: Page) -> None:
        """A page that is already here is replaced."""
        cut = list(blocks(page))
        with self._using():
            if page.url in self.titles:
                self._remove(page.url)
            numbered = list(enumerate(cut, self._blocks + 1))
            row = (page.url, page.title, page.published, page.text, self._blocks + 1, self._blocks + len(cut))
            page_id = self._db.execute("insert into page values(null, ?, ?, ?, ?, ?, ?)", row).lastrowid
            self._db.executemany(
                "insert into block values(?, ?, ?, ?, ?, ?)",
                [(n, page_id, block.heading, block.header, block.page, block.text) for n, block in numbered],
            )
            self._blocks += len(cut)
            self.titles[page.url] = (page.title, page.published)
            if not self._filling:
                self._index_words()

    @contextmanager
    def filling(self) -> Iterator[None]:
        """The words of the pages added meanwhile are indexed afterwards, on a thread. A search waits for that."""

        def catch_up() -> None:
            with suppress(SessionError), self._using():  # the next search meets the same fault, and reports it
                self._index_words()

        self._filling = True
        try:
            yield
        finally:
            self._filling = False
        threading.Thread(target=catch_up, daemon=True).start()

    def _index_words(self) -> None:
        self._db.execute(_INDEX_WORDS, (self._indexed,))
        self._indexed = self._blocks

    def _remove(self, url: str) -> None:
        self._index_words()
        first, last = self._db.execute("select first, last from page where url = ?", (url,)).fetchone()
        for row, block in enumerate(self._fetch(range(first, last + 1)), first):
            was = (row, pair_han(f"{block.title} {block.heading}"), pair_han(block.text))
            self._db.execute("insert into words(words, rowid, context, text) values('delete', ?, ?, ?)", was)
        self._db.execute("delete from block where id between ? and ?", (first, last))
        self._db.execute("delete from page where url = ?", (url,))

    @contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            remedy = "Free some space in the temporary folder, or set TMPDIR to another. Sessions are safe."
            raise SessionError(f"Can't keep the index of pages: {error}. {remedy}") from error

    def page(self, url: str) -> Page | None:
        with self._using():
            row = self._db.execute("select url, title, text, published from page where url = ?", (url,)).fetchone()
        return Page(*row) if row else None

    def opening(self, url: str, size: int) -> str:
        with self._using():
            return str(self._db.execute("select substr(text, 1, ?) from page where url = ?", (size, url)).fetchone()[0])

    def search(self, query: str, language: Language, limit: int) -> list[Block]:
        """The blocks that best match any of the query's words, by BM25."""
        with self._using():
            return self._fetch(self._best(query, language, limit, 1, self._blocks))

    def blocks(self, url: str, query: str, language: Language, limit: int) -> list[Block]:
        """A page's blocks in order; of a very long page, those that best match the query."""
        with self._using():
            first, last = self._db.execute("select first, last from page where url = ?", (url,)).fetchone()
            whole = last - first < limit
            return self._fetch(
                range(first, last + 1) if whole else sorted(self._best(query, language, limit, first, last))
            )

    def sentence(self, quote: Quote, language: Language) -> Sentence | None:
        """The stored sentence that a quote stands for, if it is still there."""
        page, word = self.page(quote.url), max(quote.text.split() or [""], key=len)
        likely = (block for block in blocks(page) if word in block.text) if page else ()
        found = [
            one for block in likely for one in sentences(block, language) if one.text.split() == quote.text.split()
        ]
        return next((one for one in found if one.block.page == quote.page), None)

    def _best(self, query: str, language: Language, limit: int, first: int, last: int) -> list[int]:
        sql = "select rowid from words where words match ? and rowid between ? and ? order by bm25(words) limit ?"
        match = _match(query, language)
        self._index_words()
        return [row for (row,) in self._db.execute(sql, (match, first, last, limit))] if match else []

    def _fetch(self, rows: Iterable[int]) -> list[Block]:
        return [Block(*self._db.execute(f"{_BLOCKS} where block.id = ?", (row,)).fetchone()) for row in rows]

    def close(self) -> None:
        with self._using():
            self._db.close()


def _match(query: str, language: Language) -> str:
    """Only word characters reach FTS5, each word in quotes, so a query can't be read as its syntax."""
    whole = re.findall(r"[^\W_]+", pair_han(query.lower()))  # the index keeps `k2` whole
    weights = {word: language.weight(term) for word in [*whole, *words(query)] if (term := language.term(word))}
    rarest = sorted(weights, key=lambda word: -weights[word])[: MAX_QUERY_WORDS * (2 if language.code == "zh" else 1)]
    if language.code == "en":
        return " OR ".join(f'"{word}"' for word in rarest)
    # The index stems only English; other languages match by the stem as a prefix.
    stems = ((word, language.stem(word)) for word in rarest)
    return " OR ".join(f'"{stem}"*' if len(stem) > 3 and stem.isalpha() else f'"{word}"' for word, stem in stems)
