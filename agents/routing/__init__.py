"""Which model gets a call."""
