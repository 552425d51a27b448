"""Your settings. Nothing here needs editing for a first run; docs/settings.md lists every key."""

LLM_TYPE = "ollama"  # or "openai" or "anthropic"; see docs/models.md

LLM_CONFIG_OLLAMA = {
    "llm_type": "ollama",
    "base_url": "http://localhost:11434",
    "model_name": None,  # None picks an installed chat model; "none" uses no model
    "temperature": 0.2,
    "top_p": 0.9,
    "n_ctx": 8192,  # a ceiling: no more is used than the prompts need
    "stop": [],
}

LLM_CONFIG_OPENAI = {
    "base_url": None,  # None is OpenAI itself; "http://localhost:8080/v1" is a llama.cpp of your own
    "model_name": None,
    "api_key": None,  # None reads OPENAI_API_KEY, which keeps the key out of this file
}

LLM_CONFIG_ANTHROPIC = {
    "model_name": None,
    "api_key": None,  # None reads ANTHROPIC_API_KEY
}

RESEARCH_CONFIG = {
    "search": None,  # such as "duckduckgo,wikipedia"; None is the default chain
    "searxng_url": None,  # your own SearXNG, which is then the only service asked
}
