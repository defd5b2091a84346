"""Importing these registers their handlers."""

from agents.triggers.chat import receiving, sending, telling

__all__ = ["receiving", "sending", "telling"]
