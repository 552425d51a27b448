"""Keys and passwords in the user's files, known by their formats. They are never stored or shown to a model."""

import re

WITHHELD = "[withheld]"
_SECRET = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z)"
    r"|\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|AIza|eyJ)(?=[\w.-]*\d)[\w.-]{12,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|(?<=://)[^\s/:@]{1,100}:[^\s/@]{1,200}(?=@)"  # in an address
    r"|(?<![\w+/=-])(?=[\w+]{0,200}[a-z])(?=[\w+]{0,200}[A-Z])(?=(?:[^\W\d]{0,40}\d){4})[A-Za-z0-9+]{32,}={0,2}",
    re.DOTALL | re.ASCII,
)
_SETTING = re.compile(
    r"((?:password|passwd|passphrase|secret|token|(?:api|access|private|secret)[ _-]?key)"
    r"[\"']?(?: ?[:=] ?| is (?=\S*\d)))"
    r"(?:\"[^\"\n]{4,200}\"|'[^'\n]{4,200}'|(?=\S*[^\sa-z.,;()])[^\s;]{6,200}|[^\s;]{6,200}$)",
    re.IGNORECASE | re.MULTILINE,
)


def without_secrets(text: str) -> str:
    return _SETTING.sub(rf"\1{WITHHELD}", _SECRET.sub(WITHHELD, text))
