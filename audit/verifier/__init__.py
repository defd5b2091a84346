"""The record's formats, and all that checks them. It takes plain data, and needs no database, server or settings.

docs/audit-format.md is the specification.
"""


class Rejected(Exception):
    """What was given does not hold. The message names the cause."""
