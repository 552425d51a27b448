"""Long research: the loop, its plans, and the report."""
