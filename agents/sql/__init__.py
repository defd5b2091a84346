"""Reading a tenant's own PostgreSQL and SQLite databases."""
