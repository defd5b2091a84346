"""A search index holds files that were once staged. After an erasure, each machine builds its own anew."""

from changes.git.mirror import Mirror
from changes.search.keeping import purge_store
from tenants.models import Repository
from tenants.scoping import across_tenants


def forget_erased() -> None:
    with across_tenants():
        repositories = list(Repository.objects.filter(erasures__gt=0))
    for repository in repositories:
        purge_store(Mirror(repository).place, repository.erasures)
