"""Skills, in the Agent Skills format, and prompt templates. Both are slash commands."""
