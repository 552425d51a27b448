"""Settings. Options override the environment, which overrides llm_config.py."""

import difflib
import os
import re
import runpy
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import platformdirs

from .errors import UsageError
from .util.paths import user_path

APP = "web-llm"
LENGTHS = ("short", "standard", "long")
RECENCIES = ("day", "week", "month", "year")


@dataclass(frozen=True)
class Settings:
    """docs/settings.md says what each one does."""

    llm_type: str = "ollama"
    model: str = ""
    ollama_url: str = "http://localhost:11434"
    temperature: float = 0.2
    top_p: float = 0.9
    n_ctx: int = 8192
    stop: tuple[str, ...] = ()
    parallel: int = 0
    think: bool = False
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    max_tokens: int = 0
    frequency_penalty: float = 0.0
    presence_penalty: float = 0.0

    token_limit: int = 500_000
    search_limit: int = 100
    agent_steps: int = 10
    agent_seconds: int = 300
    evidence_tokens: int = 0
    length: str = ""
    embeddings: bool = True
    search: tuple[str, ...] = ()
    searxng_url: str = ""
    search_model: str = "gpt-5.4-mini"
    contact: str = ""
    merge: bool = False
    region: str = ""
    recency: str = ""
    prefer_sites: tuple[str, ...] = ()
    only_sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    render: bool = True
    render_sites: tuple[str, ...] = ()
    browser_path: str = ""
    allow_private_hosts: bool = False
    docs: tuple[str, ...] = ()
    web: bool = False
    open_files: bool = True
    cache: bool = True
    cache_dir: str = ""
    sessions_dir: str = ""

    @property
    def uses_web(self) -> bool:
        return self.web or not self.docs


def _keys(*names: str) -> dict[str, str]:
    """A model table's keys, and the settings that they stand for."""
    shared = ("llm_type", "temperature", "top_p", "n_ctx", "stop", "parallel", "think")
    return {"model_name": "model"} | {name: name for name in (*shared, *names)}


_DEFAULTS = {setting.name: setting.default for setting in fields(Settings)}
_MODEL_KEYS = {
    "ollama": _keys() | {"base_url": "ollama_url"},
    "openai": _keys("base_url", "api_key", "max_tokens", "frequency_penalty", "presence_penalty"),
    "anthropic": _keys("base_url", "api_key", "max_tokens"),
}
LLM_TYPES = tuple(_MODEL_KEYS)
_RESEARCH_KEYS = {name: name for name in _DEFAULTS if all(name not in keys.values() for keys in _MODEL_KEYS.values())}
_RANGES = {
    "temperature": (0, 2), "top_p": (0, 1), "n_ctx": (1024, 10**8), "evidence_tokens": (0, 10**6), "parallel": (0, 64),
    "max_tokens": (0, 10**8), "frequency_penalty": (-2, 2), "presence_penalty": (-2, 2), "token_limit": (1, 10**12),
    "search_limit": (1, 10**9), "agent_steps": (1, 100), "agent_seconds": (1, 10**5),
}  # fmt: skip
_SWITCHES = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}


def config_path(home: Path | None = None) -> Path:
    """A checkout's own file, or the user's. Never the current directory's: the file is executed."""
    return (home or platformdirs.user_config_path(APP, appauthor=False)) / "llm_config.py"


def load(config: str | Path | None = None, home: Path | None = None, **options: Any) -> Settings:
    """`home` is the checkout, when run from one. Options that are None are left to the other sources."""
    path = user_path(config) if config else config_path(home)
    values: dict[str, Any] = {
        "sessions_dir": str((home or platformdirs.user_data_path(APP, appauthor=False)) / "sessions"),
        "cache_dir": platformdirs.user_cache_dir(APP, appauthor=False),
        "contact": _kept_contact(),
    }
    _check_names(options, _DEFAULTS, "the options")
    layers = [_from_environment(), _typed(options)]
    if config or path.exists():
        layers.insert(0, _from_file(path, (layers[0] | layers[1]).get("llm_type")))
    for layer in layers:
        if layer.get("searxng_url") and not layer.get("search"):
            layer["search"] = ("searxng",)
        values |= layer
    for name in ("sessions_dir", "cache_dir"):
        values[name] = os.path.expanduser(values[name])
    values["llm_type"] = _llm_type(values.get("llm_type", "ollama"), "llm_type")
    values["length"] = values.get("length", "").lower()
    return _checked(Settings(**values))


def _contact_path() -> Path:
    return config_path().with_name("contact.txt")


def _kept_contact() -> str:
    with suppress(OSError, UnicodeError):
        return _contact_path().read_text("utf-8-sig").strip()
    return ""


def with_contact(settings: Settings, contact: str) -> Settings:
    """The settings with this contact address, which is also kept for later runs. "" forgets it."""
    changed, path = _checked(replace(settings, contact=contact.strip())), _contact_path()
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.write_text(changed.contact, "utf-8")
    except OSError as error:
        raise UsageError(f"Can't keep the address in {path}: {error.strerror}. Pass --contact instead.") from error
    return changed


def _llm_type(given: object, where: str) -> str:
    if str(given).strip().lower() not in LLM_TYPES:
        raise UsageError(f"{where} is {given!r}. Set it to one of: {', '.join(LLM_TYPES)}.")
    return str(given).strip().lower()


def _from_file(path: Path, overriding_type: str | None) -> dict[str, Any]:
    """Of the model tables, only the one for the server in use is read."""
    try:
        names = runpy.run_path(str(path))
    except Exception as error:
        raise UsageError(f"Can't read the settings in {path}: {error}. Mend the file, or name another.") from error
    where = "llm_type" if overriding_type else f"LLM_TYPE in {path}"
    llm_type = _llm_type(overriding_type or names.get("LLM_TYPE", "ollama"), where)
    tables = {f"LLM_CONFIG_{llm_type.upper()}": _MODEL_KEYS[llm_type], "RESEARCH_CONFIG": _RESEARCH_KEYS}
    for name in names:
        # The file may hold other names; only a near miss of one that is read is a mistake.
        near = difflib.get_close_matches(name.upper(), ["LLM_TYPE", *tables], 1, 0.9)
        if near and name != near[0]:
            raise UsageError(f"Unknown name {name} in {path}. Did you mean {near[0]}?")
    values: dict[str, Any] = {"llm_type": llm_type}
    for table, keys in tables.items():
        given = names.get(table, {})
        if not isinstance(given, Mapping):
            raise UsageError(f"{table} in {path} must be a dictionary.")
        _check_names(given, keys, f"{table} in {path}")
        values |= _typed({keys[key]: value for key, value in given.items() if key != "llm_type"}, f" in {path}")
    for name in ("sessions_dir", "cache_dir"):
        if name in values:
            values[name] = str(path.parent / os.path.expanduser(values[name]))
    return values


def _from_environment() -> dict[str, Any]:
    given = {key[8:].lower(): value for key, value in os.environ.items() if key.startswith("WEB_LLM_") and value}
    _check_names(given, _DEFAULTS, "the WEB_LLM_ environment variables")
    return _typed({"ollama_url": os.environ.get("OLLAMA_HOST") or None, **given}, " in the environment")


def _check_names(given: Iterable[Any], known: Iterable[str], where: str) -> None:
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(str(name).lower(), known, 1)
            remedy = f"Did you mean {near[0]!r}?" if near else f"The keys are: {', '.join(known)}."
            raise UsageError(f"Unknown key {name!r} in {where}. {remedy}")


def _typed(values: Mapping[str, Any], where: str = "") -> dict[str, Any]:
    """Give each value the type of its default."""
    typed = {}
    for name, value in values.items():
        if value is None or value == "":
            continue
        kind = type(_DEFAULTS[name])
        try:
            typed[name] = _convert(name, value, kind)
        except (KeyError, TypeError, ValueError):
            wanted = {bool: "true or false", int: "a whole number", float: "a number", tuple: "a list of strings"}
            given = "" if name == "api_key" else f", not {value!r}"
            raise UsageError(f"{name}{where} must be {wanted.get(kind, 'text')}{given}.") from None
    return typed


def _convert(name: str, value: Any, kind: type) -> Any:
    if kind is bool:
        return _SWITCHES[str(value).strip().lower()]
    if kind is str:
        return os.fspath(value).strip()
    if kind is not tuple:
        return kind(value)
    single = isinstance(value, str | os.PathLike)
    if name in ("stop", "docs"):  # these may hold commas, and their case matters
        return tuple(map(os.fspath, [value] if single else value))
    return tuple(item.strip().lower() for item in (value.split(",") if single else value) if str.strip(item))


def _checked(settings: Settings) -> Settings:
    for name, (low, high) in _RANGES.items():
        if not low <= getattr(settings, name) <= high:
            raise UsageError(f"{name} must be between {low:,} and {high:,}, not {getattr(settings, name)}.")
    if settings.length not in ("", *LENGTHS):
        raise UsageError(f"length must be one of {', '.join(LENGTHS)}, not {settings.length!r}.")
    if settings.recency.lower() not in ("", *RECENCIES):
        raise UsageError(f"recency must be one of {', '.join(RECENCIES)}, not {settings.recency!r}.")
    if not re.fullmatch(r"([a-z]{2}-[a-z]{2})?", settings.region, re.IGNORECASE):
        raise UsageError(f"region must be a country and a language, such as us-en or de-de, not {settings.region!r}.")
    if not re.fullmatch(r"(https?://[^\s/]+\S*)?", settings.searxng_url, re.IGNORECASE):
        raise UsageError(f"The SearXNG address must start with http:// or https://, not {settings.searxng_url!r}.")
    if not re.fullmatch(r"([!-'*-~]{1,99}@[\w.-]+\.\w+|https?://[!-'*-~]{3,200})?", settings.contact, re.ASCII):
        raise UsageError(
            f"contact must be an e-mail address, or a web address with https://, not {settings.contact!r}."
        )
    if settings.base_url and settings.llm_type == "ollama":
        raise UsageError("base_url needs --llm-type openai or anthropic. For Ollama, give --ollama-url.")
    if not re.fullmatch(r"(https?://[^\s/]+\S*)?", settings.base_url, re.IGNORECASE):
        raise UsageError("base_url must start with http:// or https://, as http://localhost:1234/v1 does.")
    return settings
