"""Whether stored text supports a sentence, and what other sites say of it."""
