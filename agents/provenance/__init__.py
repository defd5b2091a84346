"""Leads from a commit back to the people, runs and prompts behind it."""
