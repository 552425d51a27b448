"""Every error that the package raises on purpose. Each message names the cause and, where there is one, the remedy."""


class ResearchError(Exception):
    """The base of them all."""


class UsageError(ResearchError, ValueError):
    """A wrong argument or setting."""


class SessionError(ResearchError):
    """A session file can't be read or written."""


class ModelError(ResearchError):
    """The model is missing, or gave no usable reply."""


class ModelUnreachable(ModelError):
    """The model server is down or has stalled."""


class NoModelInstalled(ModelError):
    """The model server runs but has no local chat model."""


class ContextOverflow(ModelError):
    """The prompt is longer than the model's context."""


class SearchError(ResearchError):
    """A search failed. `lasting` means that trying again won't help."""

    def __init__(self, message: str, *, retry_after: float | None = None, lasting: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.lasting = lasting


class PageError(ResearchError):
    """A page or file gave no text. `kind` is one of those in docs/reading.md; `passing` faults are tried again."""

    def __init__(
        self, kind: str, message: str, *, passing: bool = False, retry_after: float | None = None, status: int = 0
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.status = status  # of the site's reply, for the kind `http`
        self.passing = passing
        self.retry_after = retry_after
