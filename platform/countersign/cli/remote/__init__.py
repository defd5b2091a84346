"""The commands that talk to a server, through `countersign.client`. None loads Django or a setting."""
