"""Stores texts under keys, and ranks them by keywords and by vectors. It knows nothing of git, rights or Django.

Whoever searches names the documents that count, and no other has any part in a score.
"""
