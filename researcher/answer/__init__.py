"""Answer one question: gather pages, rank them, and write checked sentences. The agent does so in steps."""
