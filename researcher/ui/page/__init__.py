"""The chat page in the browser. It uses only the public library and its events."""
