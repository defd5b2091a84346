"""Runs that start outside the workbench. Each acts as a member, and ends in a staged change."""
