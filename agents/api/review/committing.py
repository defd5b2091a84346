from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.fields import Prose
from agents.api.proving.commits import ReceiptSerializer
from agents.review import acts
from agents.review.committing import plan_commit
from agents.triggers.hosts.proposing import propose
from changes.api.pulls import PullRequestSerializer, describe_pull
from changes.hosts.models import GitHost
from changes.hosts.ties import NO_HOST
from changes.review import access_change
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level

_NO_HOST = {"url": None, "number": None, "base": "", "problem": {"code": "no_git_host", "detail": NO_HOST}}


class CommitPlanSerializer(Fields):
    version = serializers.CharField()
    message = serializers.CharField(help_text="A draft.")
    branch = serializers.CharField()
    protected = serializers.BooleanField(help_text="So the commit must go to another branch.")
    new_branch = serializers.CharField(help_text="A name that will do for one.")
    behind = serializers.BooleanField(help_text="The branch has moved since the change began.")
    required_checks = serializers.ListField(child=serializers.CharField())
    passed_checks = serializers.ListField(child=serializers.CharField())
    second_person_needed = serializers.BooleanField(help_text="Someone other than you must commit it.")
    hidden_accepted_files = serializers.IntegerField(help_text="With any, you cannot commit it.")
    git_host_kind = serializers.ChoiceField(
        GitHost.Kind.choices, allow_null=True, help_text="With none, no pull request."
    )
    pull_request = PullRequestSerializer(allow_null=True, help_text="That of `branch`, which a commit there updates.")
    suggest_pull_request = serializers.BooleanField(help_text="From `new_branch`, given where the work came from.")


class CommitInputSerializer(Fields):
    message = Prose()
    version = serializers.CharField()
    branch = serializers.CharField(
        max_length=255, default="", allow_blank=True, allow_null=True, help_text="It is created if need be."
    )
    pull_request = serializers.BooleanField(
        default=False,
        allow_null=True,
        help_text="Opens one for the branch. With no `branch`, a session on the default branch gets a new one.",
    )


class RevertedSerializer(Fields):
    commit = serializers.CharField()
    branch = serializers.CharField()
    receipt = ReceiptSerializer()


class CommittedSerializer(RevertedSerializer):
    change_id = serializers.CharField()
    next_change_id = serializers.CharField(help_text="Where the pending hunks are now.")
    pull_request = PullRequestSerializer(allow_null=True, help_text="If one was asked for, or the branch has one.")


class UpdatedSerializer(Fields):
    moved = serializers.BooleanField()
    conflicts = serializers.ListField(child=serializers.CharField(), help_text="Those that you may read.")


class Update(TenantView):
    needs = "use"

    @extend_schema(request=None, responses=UpdatedSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Moves the change onto its branch's tip. What overlaps is staged with both sides, for review."""
        change, rights = access_change(self.member, id, None)
        moved, conflicts = acts.update(change, rights=rights)
        return Response({"moved": moved, "conflicts": conflicts})


class Commit(TenantView):
    needs = "use"

    @extend_schema(responses=CommitPlanSerializer)
    def get(self, request: Request, id: str) -> Response:
        """What a commit by you would be, and what stands in its way."""
        change, rights = access_change(self.member, id, Level.COMMIT)
        plan = plan_commit(change, rights=rights)
        return Response({**vars(plan), "pull_request": describe_pull(plan.pull_request)})

    @extend_schema(request=CommitInputSerializer, responses=CommittedSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Pushes the accepted hunks as one signed commit by you, and then its receipt."""
        change, rights = access_change(self.member, id, Level.COMMIT)
        body = parse(CommitInputSerializer, request.data)
        landed = acts.commit(change, **body, rights=rights)
        pull = describe_pull(propose(landed.change_id)) or (_NO_HOST if body["pull_request"] else None)
        return Response(CommittedSerializer({**vars(landed), "pull_request": pull}, context={"request": request}).data)


class Revert(TenantView):
    needs = "use"

    @extend_schema(request=None, responses=RevertedSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Pushes a new commit that undoes this change's."""
        change, rights = access_change(self.member, id, Level.COMMIT)
        return Response(RevertedSerializer(acts.revert(change, rights=rights), context={"request": request}).data)
