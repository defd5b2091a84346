"""Fills a running server's database in bulk."""

from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from django.contrib.auth.models import Group, Permission
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from agents.endpoints.models import Endpoint
from agents.models import Event, Session
from audit.models import Head, Record
from audit.redaction import Redactor
from audit.verifier.leaf import format_time
from changes import trail
from changes.drafts import Rewrite, save_drafts
from changes.git.snapshot import REGULAR
from changes.hunks import Draft, Version
from changes.models import Change, ChangedFile
from tenants.members import create_tenant
from tenants.models import Member, MemberGrant, PathRule, Repository, Team, Tenant, Token, User
from tenants.scoping import across_tenants, new_id, tenant_scope
from tenants.tokens import create_token
from tests.benchmarks import audit
from tests.support.api import unique
from tests.support.model import ScriptedModel
from tests.support.origins import Origin
from tests.support.process import Installation

IN_A_FOLDER, HUNKS_A_FILE, IN_A_TEAM = 100, 4, 10


def text_of(number, edited=False):
    lines = range(10 * HUNKS_A_FILE)
    return "".join(f"value_{number}_{line} = {edited and line % 10 == 5}\n" for line in lines)


def path_of(number):
    return f"d{number // IN_A_FOLDER}/f{number}.py"


@dataclass(eq=False)
class Site:
    server: Installation
    repos: Path
    model: ScriptedModel

    def tenant(self):
        """Its owner's client, which also has `tenant_id`."""
        member = create_tenant(unique("tenant"), unique("owner"))
        with tenant_scope(member.tenant_id):
            owner = self.server.client(create_token(member, "bench", actor=None)[1])
        owner.tenant_id = member.tenant_id
        owner.add_model(self.model, context_window=10_000_000)
        return owner

    def origin(self, files, text_of=lambda number: f"value_{number} = 1\n"):
        return Origin(self.repos / unique("origin"), {path_of(number): text_of(number) for number in range(files)})

    def team(self, *origin):
        """A new tenant's owner, a repository of theirs, and a developer who may commit to it."""
        repo = (owner := self.tenant()).connect(self.origin(*origin or [IN_A_FOLDER]))
        return owner, repo, owner.add_bot("developer", repo, "commit")


@transaction.atomic
def repeat_events(tenant_id, session_id, count):
    """Its one run, over and over."""
    with tenant_scope(tenant_id):
        once = list(Event.objects.filter(session=session_id).order_by("seq").values())
        copies = (
            Event(**{**event, "id": None, "seq": start + event["seq"]})
            for start in range(len(once), count, len(once))
            for event in once
        )
        Session.objects.filter(pk=session_id).update(last_seq=F("last_seq") + len(Event.objects.bulk_create(copies)))


@transaction.atomic
def stage_hunks(tenant_id, change_id, count):
    with tenant_scope(tenant_id):
        change, rewrites = Change.objects.get(pk=change_id), []
        for number in range(count // HUNKS_A_FILE):
            base, new = (
                Version(path_of(number), REGULAR, text_of(number, edited).encode()) for edited in (False, True)
            )
            rewrites.append(Rewrite(ChangedFile(change=change), Draft(base).stage(new)))
        save_drafts(change, rewrites)
        trail.mark(change, f"{change.session_id}:0")


def _add_members(repo, count):
    """Each has a token, a grant and a session, and is in a team."""
    own, level = {"tenant_id": repo.tenant_id}, Permission.objects.get(codename="propose_repository")
    users = User.objects.bulk_create(User(username=f"user-{new_id()}") for _ in range(count))
    standing = {"role": "developer", "kind": "person", "joined": True}
    members = Member.objects.bulk_create(Member(user=user, username=user.username, **standing, **own) for user in users)
    Token.objects.bulk_create(Token(member=member, hash=new_id(), **own) for member in members)
    MemberGrant.objects.bulk_create(MemberGrant(user=user, content_object=repo, permission=level) for user in users)
    groups = Group.objects.bulk_create(Group(name=new_id()) for _ in range(count // IN_A_TEAM))
    Team.objects.bulk_create(Team(name=group.name, group=group, **own) for group in groups)
    joins = User.groups.through
    joins.objects.bulk_create(joins(user=user, group=groups[n // IN_A_TEAM]) for n, user in enumerate(users))
    _add_sessions(repo, members)


def _add_sessions(repo, members):
    own = {"tenant_id": repo.tenant_id}
    changes = Change.objects.bulk_create(Change(author=m, repository=repo, session_id=new_id(), **own) for m in members)
    Session.objects.bulk_create(
        Session(id=each.session_id, member=each.author, repository=repo, change=each, **own) for each in changes
    )


@transaction.atomic
def add_sessions(tenant_id, repo_id, member_id, count):
    with tenant_scope(tenant_id):
        _add_sessions(Repository.objects.get(pk=repo_id), [Member.objects.get(pk=member_id)] * count)


@transaction.atomic
def add_members(tenant_id, repo_id, count):
    with tenant_scope(tenant_id):
        _add_members(Repository.objects.get(pk=repo_id), count)


@transaction.atomic
def add_rules(tenant_id, repo_id, count):
    """Of several shapes. One in ten has an exception."""
    shapes = ("private{}/", "*.secret{}", "/d*/hidden{}/**", "**/keys{}/*.json")
    with tenant_scope(tenant_id):
        PathRule.objects.bulk_create(
            PathRule(
                repository_id=repo_id,
                pattern=shapes[number % len(shapes)].format(number),
                effect="deny",
                access="read",
                exceptions=["*.md"] * (number % 10 == 0),
            )
            for number in range(count - PathRule.objects.filter(repository=repo_id).count())
        )


@transaction.atomic
def add_tenants(count):
    """Each has a model, a repository and a team of members."""
    with across_tenants():
        for tenant in Tenant.objects.bulk_create(Tenant(slug=new_id()) for _ in range(count - Tenant.objects.count())):
            Endpoint.objects.create(tenant=tenant, name="model")
            _add_members(Repository.objects.create(tenant=tenant, name="repo", status="ready"), IN_A_TEAM)


@transaction.atomic
def add_records(tenant_id, count):
    """A sound chain, in which the details of one run recur."""
    head, began = Head.objects.get(pk=tenant_id), timezone.now()
    run = [audit.draft(tenant_id, number, Redactor()) for number in range(audit.RUN)]
    columns = ("tenant_id", "type", "tool", "detail", "salt", "detail_digest")
    fixed = [(record.leaf(), [getattr(record, name) for name in columns]) for record in run]

    def rows():
        for number in range(head.seq // audit.RUN, count // audit.RUN):
            time = format_time(began + timedelta(microseconds=head.seq))
            own = {"actor": f"{number % audit.MEMBERS:024x}", "run_id": f"{number:024x}", "time": time}
            for leaf, values in fixed:
                head.seq, previous = head.seq + 1, head.hash
                head.hash = replace(leaf, seq=head.seq, prev_hash=previous, **own).hash()
                yield (*values, *own.values(), head.seq, previous, head.hash)

    names = (*columns, "actor", "run_id", "time", "seq", "prev_hash", "hash")
    with connection.cursor() as cursor:
        marks = ", ".join(["%s"] * len(names))
        cursor.executemany(f"INSERT INTO {Record._meta.db_table} ({', '.join(names)}) VALUES ({marks})", rows())
    head.save()
