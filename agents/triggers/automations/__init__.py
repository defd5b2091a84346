"""Runs that start by themselves: on a schedule, on a push, or on a signed webhook."""
