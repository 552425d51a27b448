import pytest

from researcher import UsageError, config
from researcher.cli import main
from researcher.models.ollama import server_url


def write(folder, text, encoding="utf-8"):
    path = folder / "llm_config.py"
    path.write_bytes(text.encode(encoding))
    return path


def test_options_override_the_environment_which_overrides_the_file(tmp_path, monkeypatch):
    path = write(tmp_path, 'LLM_CONFIG_OLLAMA = {"model_name": "file", "base_url": "file:1", "top_p": 0.5}')
    monkeypatch.setenv("WEB_LLM_MODEL", "environment")
    monkeypatch.setenv("OLLAMA_HOST", "environment:2")
    settings = config.load(path, model="option")
    assert (settings.model, settings.ollama_url, settings.top_p) == ("option", "environment:2", 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('LLM_CONFIG_OLLAMA = {"temprature": 1}', "'temprature'.*Did you mean 'temperature'"),
        ("LLM_CONFIG_OLAMA = {}", "Did you mean LLM_CONFIG_OLLAMA"),
        ('LLM_CONFIG_OLLAMA = {"n_ctx": "big"}', "n_ctx .* whole number"),
        ('LLM_CONFIG_OLLAMA = {"top_p": 7}', "between 0 and 1"),
        ("LLM_CONFIG_OLLAMA = {", "Can't read the settings"),
        ('LLM_TYPE = "other"', "LLM_TYPE"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        config.load(write(tmp_path, text))


def test_only_the_table_of_the_server_in_use_is_read(tmp_path):
    text = 'LLM_CONFIG_OLLAMA = {"model_name": "a"}\nLLM_CONFIG_OPENAI = {"model_name": "b", "api_key": "sk-secret"}'
    assert config.load(write(tmp_path, text)).model == "a"
    for settings in (
        config.load(write(tmp_path, text), llm_type="openai"),
        config.load(write(tmp_path, f'{text}\nLLM_TYPE = "OpenAI"')),
    ):
        assert (settings.model, settings.api_key) == ("b", "sk-secret") and "secret" not in repr(settings)


def test_a_key_of_the_wrong_type_is_not_shown():
    with pytest.raises(UsageError, match="api_key must be text") as caught:
        config.load(api_key=["sk-secret"])
    assert "secret" not in str(caught.value)


def test_a_file_saved_by_notepad(tmp_path):
    text = 'LLM_TYPE = "Ollama"\r\n\r\nLLM_CONFIG_OPENAI = {}\r\nLLM_CONFIG_OLLAMA = {"model_name": "é"}\r\n'
    assert config.load(write(tmp_path, text, "utf-8-sig")).model == "é"


def test_the_current_directory_is_never_a_source_of_settings(tmp_path, monkeypatch):
    write(tmp_path, "raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert config.load().model == ""


def test_a_searxng_address_makes_it_the_only_service(tmp_path):
    path = write(tmp_path, 'RESEARCH_CONFIG = {"search": "duckduckgo"}')
    assert config.load(path, searxng_url="http://127.0.0.1:1").search == ("searxng",)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("box", "http://box:11434"),
        ("https://box/ollama", "https://box/ollama"),
    ],
)
def test_forms_of_ollama_host(host, url):
    assert str(server_url(host)) == url


def test_the_command_in_a_checkouts_environment_uses_the_checkouts_sessions(tmp_path, monkeypatch, capsys):
    (tmp_path / "web_llm.py").touch()
    monkeypatch.delenv("WEB_LLM_SESSIONS_DIR")
    monkeypatch.setenv("COLUMNS", "500")
    monkeypatch.setattr("sys.prefix", str(tmp_path / ".venv"))
    monkeypatch.setattr("sys.argv", [str(tmp_path / ".venv" / "bin" / "web-llm"), "sessions"])
    assert main() == 0 and f"in {tmp_path / 'sessions'}" in capsys.readouterr().out
