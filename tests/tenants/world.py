"""The tenant that the permission table is tried on."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

import httpx2
from django.core.handlers.wsgi import WSGIHandler
from django.utils import timezone

from agents.attachments.models import Attachment
from agents.knowledge.models import Document
from agents.memory.models import Memory
from agents.models import Session
from agents.policy.models import Approval
from agents.skills.models import Template
from audit.models import Head, Record
from tenants.scoping import tenant_scope
from tests.support.api import Client, unique
from tests.support.waiting import wait_for
from tests.tenants.permission_table import THINGS
from tests.tenants.permissions.standings import ADMINS, EVERYONE, PROPOSERS

_handler = cache(WSGIHandler)


def shape(call):
    """The same for a row's call and for the route that serves it."""
    return re.sub(r"<[\w:]+>|\{\w+\}", "ID", call).partition("?")[0]


def in_process(client):
    """Sends the client's requests straight to Django's middleware, since the table makes thousands."""
    transport = httpx2.WSGITransport(_handler())
    client.http = httpx2.Client(base_url=client.url, headers=client.http.headers, transport=transport, trust_env=False)
    return client


@dataclass
class Person:
    client: Client
    id: str
    session: str
    run: str


class World:
    """A tenant with one member of each standing. Each opened a session before being given that standing."""

    NOT_IDS = ("name", "model_url", "origin_path", "database_path")

    def __init__(self, owner, scripted, origin):
        self.owner, self.scripted, self.origin = in_process(owner), scripted, origin
        self._model, self._repo = owner.add_model(scripted, prices={"input": "0", "output": "0"}), owner.connect(origin)
        self.other = self._person("developer", "propose")
        self.people = {standing: self._person(*standing) for standing in sorted(EVERYONE, key=str)}
        self.caller = self.other

    @property
    def caller(self):
        self.personal = True  # whatever is being made is the caller's own
        return self._caller

    @caller.setter
    def caller(self, person):
        self._caller = person

    def _person(self, role, level):
        client = in_process(self.owner.add_bot("developer", self._repo, "propose"))
        session, id, grants = client.open_session(self._repo), client.id, f"/api/repos/{self._repo}/grants"
        run = session.run()["id"]
        self.owner.patch(f"/api/members/{id}", {"role": role})
        grant = self.owner.post(grants, {"level": level or "read", "member_id": id})
        if level is None:
            self.owner.delete(f"{grants}/{grant['id']}")
        return Person(client, id, session.id, run)

    def __getattr__(self, name):
        if name not in THINGS:
            raise AttributeError(name)
        return lambda: THINGS[name](self)

    def fill(self, text):
        return re.sub(r"\{(\w+)\}", lambda match: getattr(self, match[1])(), text)

    def request(self, row):
        """The method, path and body of a row, for the present caller."""
        self.personal = False
        method, path = self.fill(row.call).split()
        return method, path, None if method == "GET" else json.loads(self.fill(json.dumps(row.body)))

    def outcomes(self, attempt, standings=EVERYONE):
        """For each standing, the status that `attempt(client)` gives and the denials that it puts on the record."""
        statuses, before = {}, Head.objects.get(pk=self.owner.tenant_id).seq
        people = {standing: person for standing, person in self.people.items() if standing in standings}
        for standing, person in people.items():
            self.caller = person
            statuses[standing] = attempt(person.client)
        self.caller = self.other
        since = Record.objects.filter(tenant_id=self.owner.tenant_id, seq__gt=before, type="access:deny")
        denials = Counter(since.values_list("actor", flat=True))
        return {standing: (statuses[standing], denials[person.id]) for standing, person in people.items()}

    def _stored(self, person):
        with tenant_scope(self.owner.tenant_id):
            return Session.objects.get(pk=person.session)

    def _make(self, path, /, **body):
        return self.owner.post(f"/api/{path}", body)["id"]

    def name(self):
        return unique("name")

    def model_url(self):
        return self.scripted.url

    def origin_path(self):
        return str(self.origin.path)

    def tenant(self):
        return self.owner.tenant_id

    def colleague(self):
        return self.other.id

    def invited(self):
        return self._make("members", username=self.name(), role="viewer")

    def invited_owner(self):
        return self._make("members", username=self.name(), role="owner")

    def owning_bot(self):
        return self._make("members", username=self.name(), role="owner", kind="bot")

    def budget(self):
        return self._make("budgets", scope="member", member_id=self.caller.id, limit="1")

    def team(self):
        return self._make("teams", name=self.name())

    def own_token(self):
        return self._make("tokens", name="spare", member_id=self.caller.id)

    def other_token(self):
        return self._make("tokens", name="spare", member_id=self.other.id)

    def owners_token(self):
        return self._make("tokens", name="spare")

    def model(self):
        return self._model

    def spare_model(self):
        return self.owner.add_model(self.scripted)

    def route(self):
        return self._make("model-routes", name=self.name(), model_ids=[self._model])

    def repo(self):
        return self._repo

    def spare_repo(self):
        """Only a caller who may delete it needs a spare; the others must fail on the one they hold a grant on."""
        deletes = any(self.caller is self.people[standing] for standing in ADMINS)
        return self.owner.connect(self.origin) if deletes else self._repo

    def grant(self):
        return self._make(f"repos/{self._repo}/grants", level="read", team_id=self.team())

    def rule(self):
        return self.owner.add_rule(self._repo, "nothing/")

    def tool_rule(self):
        return self._make("policy/rules", effect="deny", tool="move_file", repo_id=self._repo)

    def hook(self):
        spare = self.owner.list("/api/hooks")
        return spare[0]["id"] if spare else self._make("hooks", name="a", when="after", tool="shell", command=["true"])

    def mcp_server(self):
        spare = [each["id"] for each in self.owner.list("/api/mcp/servers") if each["name"] == "spare"]
        return spare[0] if spare else self._make("mcp/servers", name="spare", url=self.model_url(), enabled=False)

    def database_path(self):
        """An empty file is an SQLite database."""
        (path := self.origin.path.with_suffix(".sqlite")).touch()
        return str(path)

    def database(self):
        spare = self.owner.list("/api/databases")
        return spare[0]["id"] if spare else self._make("databases", name="a", kind="sqlite", path=self.database_path())

    def other_approval(self):
        """One that has been answered."""
        call = {"iteration": 1, "calls_open": 1, "arguments": "{}", "rule_ids": [], "expires_at": timezone.now()}
        with tenant_scope(self.owner.tenant_id):
            return Approval.objects.create(
                session_id=self.other.session, run_id=self.other.run, status="denied", **call
            ).id

    def commit(self):
        """By the owner, so that nobody who is tried has any part in it."""
        if not hasattr(self, "_commit"):
            change = self.owner.open_session(self._repo).change
            change.stage("signed.txt", "text\n")
            self._commit = change.commit_all(branch="signed")["commit"]
        return self._commit

    def _memory(self, person, status):
        with tenant_scope(self.owner.tenant_id):
            return Memory.objects.create(member_id=person.id, repository_id=self._repo, status=status, text="Tabs.").id

    def own_memory(self):
        return self._memory(self.caller, "private")

    def private_memory(self):
        return self._memory(self.other, "private")

    def offered_memory(self):
        return self._memory(self.other, "offered")

    def published_memory(self):
        return self._memory(self.other, "published")

    def skill(self):
        return self._make("skills", content=f"---\nname: {self.name()}\ndescription: A skill.\n---\n")

    def own_template(self):
        with tenant_scope(self.owner.tenant_id):
            return Template.objects.create(member_id=self.caller.id, name=self.name(), text="Go.").id

    def shared_template(self):
        return self._make("templates", name=self.name(), text="Go.", shared=True)

    def _upload(self, person):
        with tenant_scope(self.owner.tenant_id):
            return Attachment.objects.create(
                member_id=person.id, name="a", kind="text", size=0, media_type="text/plain"
            )

    def own_attachment(self):
        return self._upload(self.caller).id

    def other_attachment(self):
        """It was sent in their session."""
        row = self._upload(self.other)
        with tenant_scope(self.owner.tenant_id):
            return row.uses.create(session_id=self.other.session).attachment_id

    def profile(self):
        return self._make("agent/profiles", name=self.name())

    def _document(self, person):
        with tenant_scope(self.owner.tenant_id):
            return Document.objects.create(
                owner_id=person.id, kind="text", size=0, room=0, updated_at=timezone.now()
            ).id

    def own_document(self):
        return self._document(self.caller)

    def other_document(self):
        return self._document(self.other)

    def hold(self):
        return self._make("holds", member_id=self.invited(), reason="Litigation")

    def erasure(self):
        if not hasattr(self, "_erasure"):
            self._erasure = self._make("erasures", member_id=self.invited())
        return self._erasure

    def own_session(self):
        wait_for(lambda: not self._stored(self.caller).busy, "the session to be idle")
        return self.caller.session

    def spare_session(self):
        """A caller who cannot open a spare must fail on the one that they have."""
        proposes = self.caller is self.other or any(self.caller is self.people[standing] for standing in PROPOSERS)
        return self.caller.client.open_session(self._repo).id if proposes else self.caller.session

    def other_session(self):
        return self.other.session

    def own_run(self):
        return self.caller.run

    def other_run(self):
        return self.other.run

    def own_change(self):
        return self._stored(self.caller).change_id

    def other_change(self):
        return self._stored(self.other).change_id
