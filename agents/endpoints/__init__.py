"""The models that a tenant has set up."""
