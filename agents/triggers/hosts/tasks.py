"""Importing these registers their handlers with a worker."""

from agents.triggers.hosts import proposing, receiving, replying

__all__ = ["proposing", "receiving", "replying"]
