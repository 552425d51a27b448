"""A question as the search of stored pages needs it."""

from .language import Language, language_of


class Question:
    def __init__(self, text: str, language: Language | None = None) -> None:
        self.text = text
        self.language = language or language_of(text)
        self.weights = self.language.weights(text)  # of its terms, by their rarity
