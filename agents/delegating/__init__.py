"""Subagents: hidden sessions that work on a copy of their parent's change, while its run is parked."""
