"""Going back to an earlier step: in the session itself, or in a fork of it."""
