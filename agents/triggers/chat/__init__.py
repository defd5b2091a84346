"""Slack and Feishu: a thread is a session."""
