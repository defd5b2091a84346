"""Slack, through its Events API and slack-sdk."""
