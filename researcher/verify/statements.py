"""A list item or a table's cell, put as the sentences that are checked for it."""

from ..retrieve.language import Language
from ..retrieve.passages import split_sentences

SHORT_ITEM = 6  # words. A shorter item says something only together with the line that introduces it.


def of_item(item: str, lead_in: str, language: Language) -> dict[str, str]:
    """Each of its sentences, with what is checked for it."""
    before = (lead_in or "This includes:" * (language.code == "en")) * (len(item.split()) < SHORT_ITEM)
    return {sentence: f"{before} {sentence}".strip() for sentence in split_sentences(item)}


def of_cell(cell: str, row: str, column: str, language: Language) -> str:
    if len(cell.split()) >= SHORT_ITEM - 1:
        return f"{row}: {cell}."
    english = language.code == "en" and column
    return f"The {column.lower()} of {row} is {cell}." if english else f"{row}, {column}: {cell}"
