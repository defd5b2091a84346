"""A goal holds a run to its checks and to a reviewer, before it may end."""
