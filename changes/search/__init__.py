"""Finds things in a workspace. What the member may not read is left out before anything is matched or counted."""
