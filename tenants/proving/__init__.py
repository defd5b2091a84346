"""Makes a tenant's record provable: its keys, its checkpoints, where they are sent, and regular verification."""
