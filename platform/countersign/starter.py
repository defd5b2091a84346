"""What `countersign up --sample` and `--repo` set up. Each does nothing the second time."""

import json
import shutil
from itertools import count
from pathlib import Path

import pygit2
from django.conf import settings
from django.db import transaction

from agents.endpoints.models import Endpoint
from changes.repositories import connect_repository
from tenants.access import active_members
from tenants.grants import save_path_rule
from tenants.members import create_tenant
from tenants.models import Member, PathRule, Repository, Role
from tenants.problems import Invalid
from tenants.scoping import across_tenants, tenant_scope

FREE = {"input": "0", "output": "0"}
SAMPLE = Path(__file__).parent / "sample"


def owner_of(slug: str) -> Member:
    with across_tenants():
        owners = active_members().filter(tenant__slug=slug, role=Role.OWNER, kind=Member.Kind.PERSON, joined=True)
        return owners.order_by("created_at").first() or create_tenant(slug, "admin", slug.title())


def find_checkout(path: Path) -> Path:
    found = pygit2.discover_repository(path.resolve())
    if found is None:
        raise Invalid("not_a_repository", f"{path} is not in a git repository. Run `git init` there first.")
    git = pygit2.Repository(found)
    return Path(git.workdir or git.path).resolve()


def add_checkout(owner: Member, checkout: Path) -> None:
    with tenant_scope(owner.tenant_id):
        if not Repository.objects.filter(url=str(checkout)).update(by_operator=True):
            connect_repository(str(checkout), {"name": _free_name(checkout.name)}, actor=None)


def _free_name(wanted: str) -> str:
    names = (wanted[:90] if number == 1 else f"{wanted[:90]}-{number}" for number in count(1))
    return next(name for name in names if not Repository.objects.filter(name=name).exists())


def add_sample(owner: Member) -> None:
    origin = settings.DATA_DIR / "sample" / "invoicing.git"
    with tenant_scope(owner.tenant_id), transaction.atomic():
        if Repository.objects.filter(url=str(origin)).exists():
            return
        _create_origin(origin)
        fields = {"name": _free_name("invoicing"), "commands": {"test": ["python3", "-m", "unittest"]}}
        repository = connect_repository(str(origin), fields, actor=None)
        save_path_rule(PathRule(repository=repository, pattern="payroll/", effect="deny", access="read"), actor=None)
        script = {**json.loads((SAMPLE / "tour.json").read_text()), "repo_id": repository.id}
        Endpoint.objects.filter(api=Endpoint.Api.SCRIPTED).delete()
        Endpoint.objects.create(
            name="Scripted tour", api=Endpoint.Api.SCRIPTED, model="scripted", script=script, prices=FREE
        )


def _create_origin(origin: Path) -> None:
    shutil.rmtree(origin, ignore_errors=True)
    git, index, files = (
        pygit2.init_repository(origin, bare=True, initial_head="main"),
        pygit2.Index(),
        SAMPLE / "repository",
    )
    for file in files.rglob("*"):
        if file.is_file() and file.suffix != ".pyc":
            blob = git.create_blob(file.read_bytes())
            index.add(pygit2.IndexEntry(str(file.relative_to(files)), blob, pygit2.enums.FileMode.BLOB))
    author = pygit2.Signature("Countersign sample", "sample@countersign.invalid")
    git.create_commit("refs/heads/main", author, author, "Add invoicing\n", index.write_tree(git), [])
