"""What grows with what: each dimension at its usual size and at ten times that."""
