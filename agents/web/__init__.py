"""Reading the web: pages on listed domains, and a search service."""
