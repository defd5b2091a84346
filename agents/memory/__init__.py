"""What agents and members note down for later sessions."""
