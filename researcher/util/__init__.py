"""Small helpers that know nothing of research: text, addresses, HTTP, threads and the cache."""
