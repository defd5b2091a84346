"""A tenant with some of everything that a route lists."""

import json
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from agents.billing.models import ModelCall
from agents.erasing.models import Erasure
from agents.knowledge.models import Document, DocumentGrant, Section
from agents.mcp.models import McpCredential, McpServer, McpTool
from agents.memory.models import Memory
from agents.models import Run, Session
from agents.policy.models import Approval, Hook, ToolRule
from agents.profiles.models import Profile
from agents.routing.models import Route
from agents.skills.models import LibrarySkill, Template
from agents.sql.models import Database
from agents.triggers.automations.models import Automation, Firing
from agents.triggers.chat.models import ChatApp
from agents.triggers.models import Arrival, LinkedAccount
from agents.webhooks.models import Delivery, Webhook
from changes.drafts import save_draft
from changes.git.snapshot import REGULAR
from changes.hosts.models import GitHost, PullCommit, PullRequest, Tie
from changes.hunks import Draft, Version
from changes.models import Change, ChangedFile, Review
from sandbox.models import Build, Check
from tenants.grants import set_grant
from tenants.members import add_member
from tenants.models import Alert, Budget, Hold, Identity, Member, PathRule, Repository, Secret, SigningKey, Team
from tenants.recording import record
from tenants.scoping import new_id, tenant_scope
from tenants.teams import save_team
from tenants.tokens import create_token
from tenants.vault import seal
from tests.support.api import unique
from tests.tenants.world import in_process

TOKENS = dict.fromkeys(("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens"), 1)


def _secret():
    return Secret.objects.create(sealed=seal(new_id()))


class Stock:
    """Each `add` gives every list more rows, which share as little as they can, so that no look-up serves two."""

    def __init__(self, owner, model, origin):
        self.owner, self.model, self.origin, self.rounds = in_process(owner), model, origin, 0
        owner.add_model(model)
        self.repo = owner.connect(origin)
        self.developer = in_process(owner.add_bot("developer", self.repo, "commit"))
        self._developer_id, self._session = self.developer.id, self.developer.open_session(self.repo)
        self.session, self.change = self._session.id, self._session.change.id
        self.developer.patch(self._session.path, {"shared": True})
        self._session.run()

    def add(self):
        self.rounds += 1
        self._add_code()
        self.owner.post(f"/api/knowledge/documents?name={unique('notes')}.txt", "shared words")
        model_id = self.owner.add_model(self.model)
        with tenant_scope(self.owner.tenant_id), transaction.atomic():
            me = Member.objects.get(pk=self._developer_id)
            owner = Member.objects.get(role="owner")
            colleague = add_member(unique("member"), "developer", "person", actor=None)
            repo = Repository.objects.create(name=unique("repo"), status="ready")
            team = self._add_rights(me, colleague, repo)
            self._add_settings(me, colleague, repo, team, model_id)
            runs = [self._add_work(member, repo, model_id) for member in (me, colleague, owner)]
            self._add_triggers(me, repo, runs[0])
            Document.objects.update(all_members=True)

    def _keep(self, name, row):
        """The id of the first of its kind, whose own lists are tried."""
        return vars(self).setdefault(name, row.id)

    def _add_code(self):
        code = "".join(f"def shared_{number}(): ...\n" for number in range(self.rounds))
        self.origin.commit({"code.py": code, unique("file"): "shared\n"})
        self.origin.commit({"other": code}, branch=unique("branch"))
        self._session.change.stage("code.py", f"{code}# edited\n")
        self._session.change.stage(unique("file"), f"shared = 'ghp_{new_id()}{new_id()[:12]}'\n")
        fork = self.developer.post(f"{self._session.path}/fork", {})["id"]
        self.developer.patch(f"/api/agent/sessions/{fork}", {"shared": True})

    def _add_rights(self, me, colleague, repo):
        team = save_team(Team(), unique("team"), [me, colleague], actor=me)
        for each in (repo, Repository.objects.get(pk=self.repo)):
            set_grant(each, team, "commit", actor=None)
            set_grant(each, colleague, "propose", actor=None)
            PathRule.objects.create(repository=each, pattern=unique("hidden"), effect="deny", access="read", team=team)
        Identity.objects.create(member=colleague, issuer="issuer", subject=new_id())
        create_token(me, "spare", actor=None)
        Alert.objects.create(kind="budget", key=new_id(), member=me)
        Budget.objects.create(scope="repo", repository=repo, limit="1")
        Hold.objects.create(member=colleague, placed_by=colleague)
        Erasure.objects.create(member=colleague, ordered_by=colleague, status="done")
        SigningKey.objects.create(verifier=SigningKey.objects.first().verifier, retired_at=timezone.now())
        record(unique("type"), {}, actor=colleague)
        return team

    def _add_settings(self, me, colleague, repo, team, model_id):
        name = unique("name")
        route = Route.objects.create(name=name, model_ids=[model_id])
        Profile.objects.create(name=name, route=route, endpoint_id=model_id, mode="build")
        ToolRule.objects.create(repository=repo, effect="deny", tool="move_file")
        Hook.objects.create(repository=repo, name=name, when="after", secret=_secret())
        Database.objects.create(name=name, kind="postgresql", secret=_secret(), team_ids=[team.id])
        server = McpServer.objects.create(name=name, enabled=False)
        McpCredential.objects.create(server=server, name=name, secret=_secret())
        McpTool.objects.create(server=server, name=name, schema="{}")
        LibrarySkill.objects.create(name=name)
        Template.objects.create(name=unique("template"))
        Memory.objects.create(member=colleague, repository=repo, status="published", text="shared")
        DocumentGrant.objects.create(document=(document := Document.objects.latest("created_at")), team=team)
        Section.objects.create(document_id=self._keep("document", document), place=self.rounds, text="more")
        Build.objects.create(repository_id=self.repo, member=colleague, status="passed")
        Review.objects.create(change_id=self.change, author=colleague, message="Fine.", comments="[]")
        Check.objects.create(
            change_id=self.change,
            member=colleague,
            arguments=[],
            only_accepted=False,
            incomplete=False,
            held=json.dumps({}),
            status="passed",
            ended_at=timezone.now(),
        )

    def _add_work(self, member, repo, model_id):
        """A session with a run, a bill, a call that waits for approval, and a change that waits for review."""
        change = Change.objects.create(repository=repo, author=member, session_id=new_id())
        save_draft(change, ChangedFile(change=change), Draft(Version("a")).stage(Version("a", REGULAR, b"a\n")))
        own = {"member": member, "repository": repo, "endpoint_id": model_id, "title": "shared"}
        session = Session.objects.create(id=change.session_id, change=change, **own)
        session.last_run = run = Run.objects.create(session=session, change=change, first_seq=0, status="succeeded")
        session.save()
        payer = {"session_id": session.id, "member_id": member.id, "repo_id": repo.id, "endpoint_id": model_id}
        ModelCall.objects.create(run=run, purpose="step", outcome="answered", milliseconds=1, **payer, **TOKENS)
        call = {"iteration": 1, "calls_open": 1, "arguments": "{}", "rule_ids": [], "approver": "member"}
        Approval.objects.create(session=session, run=run, expires_at=timezone.now() + timedelta(days=1), **call)
        return run

    def _add_triggers(self, me, repo, run):
        name, secret = unique("name"), _secret()
        host = GitHost.objects.create(kind="github", name=name, account_id=1, secret=secret)
        tie = Tie.objects.create(repository=repo, host=host, remote_id=1)
        change = Change.objects.create(repository=repo, author=me, status="committed", commit="1" * 40)
        pull = PullRequest.objects.create(tie=tie, member=me, number=1)
        PullCommit.objects.create(pull_request=pull, change=change, committer=me, asked=True, checks={}, revision=1)
        chat = ChatApp.objects.create(name=name, platform="slack", default_repo=repo, api_secret=secret)
        for source_id in (self._keep("git_host", host), self._keep("chat", chat)):
            Arrival.objects.create(source_id=source_id, key=name, status="done", member=me, session_id=run.session_id)
        LinkedAccount.objects.create(member=me, source_id=host.id, external_id=name)
        automation = Automation.objects.create(name=name, kind="webhook", member=me, repository=repo, secret=secret)
        Firing.objects.create(automation_id=self._keep("automation", automation), outcome="started", run=run)
        webhook = Webhook.objects.create(events=[], enabled=False, secret=secret)
        Delivery.objects.create(webhook_id=self._keep("webhook", webhook), body="{}", status="delivered")
