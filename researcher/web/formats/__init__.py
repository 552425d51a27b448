"""One reader for each kind of file. Each gives a title and text with Markdown headings, lists and tables."""
