"""A session's side of review: what people do to its change, who may see it, why a hunk is there, and what waits."""
