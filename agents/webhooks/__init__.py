"""Tells a tenant's other systems of finished runs, waiting approvals and commits, as Standard Webhooks."""
