"""One layout of a result, drawn as Markdown, HTML or terminal text."""
