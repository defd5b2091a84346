"""Feishu and Lark, through event subscriptions and lark-oapi."""
