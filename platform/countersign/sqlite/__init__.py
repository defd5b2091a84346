"""Django's SQLite backend, with a fair queue for the writers of one process, and connections that are used again."""
