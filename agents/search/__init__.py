"""The one search that tools and routes share, and the embeddings that it needs to search by meaning."""
