"""Measures agents on tasks in SWE-bench's format."""
