"""Documents with grants of their own, which agents search and cite."""
