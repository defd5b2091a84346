from changes.hosts.base import Client
from changes.hosts.gitea import Gitea
from changes.hosts.github import GitHub
from changes.hosts.gitlab import GitLab
from changes.hosts.models import GitHost
from tenants.vault import reveal

CLIENTS: dict[str, type[Client]] = {
    GitHost.Kind.GITHUB: GitHub,
    GitHost.Kind.GITLAB: GitLab,
    GitHost.Kind.GITEA: Gitea,
}


def client_for(host: GitHost) -> Client:
    return CLIENTS[host.kind](host, reveal(host.secret))
