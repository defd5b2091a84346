"""The agent and its member working together: plans, to-do lists and questions."""
