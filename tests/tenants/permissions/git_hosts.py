from changes.hosts.models import GitHost, Tie
from tenants.scoping import tenant_scope
from tests.hosts.github import GitHub
from tests.tenants.permissions.standings import ADMINS, REPO_ADMINS, Row

_stand_in = GitHub(closes_within=3600)


def _git_host(world):
    body = {"kind": "github", "name": world.name(), "url": _stand_in.url, "token": _stand_in.token}
    return world.owner.post("/api/git-hosts", body)["id"]


def _tied_repo(world):
    with tenant_scope(world.tenant()):
        if not Tie.objects.exists():
            host = GitHost.objects.get(pk=_git_host(world))
            Tie.objects.create(repository_id=world.repo(), host=host, remote_id=7, path="team/app")
    return world.repo()


THINGS = {"git_host": _git_host, "tied_repo": _tied_repo}
NEW = {"kind": "github", "name": "{name}", "url": _stand_in.url, "token": _stand_in.token}
OPEN = {"POST /api/inbound/git-hosts/ID/repos/ID": 404}
ROWS = [
    Row("GET /api/git-hosts", ADMINS),
    Row("POST /api/git-hosts", ADMINS, 201, NEW),
    Row("PATCH /api/git-hosts/{git_host}", ADMINS, body={"label": "agent"}),
    Row("DELETE /api/git-hosts/{git_host}", ADMINS, 204),
    Row("GET /api/git-hosts/{git_host}/repos", ADMINS),
    Row("GET /api/git-hosts/{git_host}/deliveries", ADMINS),
    Row("GET /api/repos/{repo}/git-host", REPO_ADMINS),
    Row("POST /api/repos/{tied_repo}/git-host/webhook", ADMINS),
    Row("PUT /api/repos/{repo}/git-host", ADMINS, body={"git_host_id": None}),
]
