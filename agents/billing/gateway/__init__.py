"""Compares a gateway's usage CSV with the bill."""
