"""What a review says: comments for the agent, the agent's reasons, and the changes that wait."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import speak_in
from agents.api.fields import Prose
from agents.models import InboxItem
from agents.review import acts
from agents.review.reasons import reasons_for
from agents.review.waiting import candidates, waiting_among
from changes.comments import shown_of
from changes.models import Review
from changes.review import access_change
from tenants.api.base import Fields, ListPage, TenantView, parse
from tenants.models import Level
from tenants.paths import PathPolicy


class NewCommentSerializer(Fields):
    path = serializers.CharField(max_length=4096, trim_whitespace=False)
    text = Prose()
    hunk = serializers.CharField(max_length=100, default=None, allow_null=True)
    row = serializers.IntegerField(
        min_value=-(10**9),
        max_value=10**9,
        default=None,
        allow_null=True,
        help_text="A line of the hunk's patch, counted from its first changed line, which is 0.",
    )


class NewReviewSerializer(Fields):
    message = Prose(default="", allow_blank=True)
    comments = serializers.ListField(child=NewCommentSerializer(), default=list, max_length=500)
    run = serializers.BooleanField(default=False, help_text="Also sets the agent to work. For the session's member.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not any(attrs.values()):
            raise serializers.ValidationError("Give a message, some comments, or `run`.")
        return attrs


class SentReviewSerializer(Fields):
    id = serializers.CharField(allow_null=True, help_text="Null if it only set the agent to work.")
    run_id = serializers.CharField(allow_null=True)


class CommentSerializer(Fields):
    path = serializers.CharField()
    text = serializers.CharField()
    hunk = serializers.CharField(allow_null=True)
    row = serializers.IntegerField(allow_null=True)
    line = serializers.IntegerField(allow_null=True)
    quote = serializers.CharField()


class ReviewSerializer(Fields):
    id = serializers.CharField()
    author_name = serializers.CharField()
    created_at = serializers.DateTimeField()
    message = serializers.CharField()
    comments = CommentSerializer(many=True)


class ReviewsSerializer(ListPage):
    results = ReviewSerializer(many=True)
    unread = serializers.IntegerField(help_text="How many reviews and rejections the agent has yet to read.")


def _describe(review: Review, policy: PathPolicy) -> dict[str, Any]:
    message, comments = shown_of(review, policy)
    return {**vars(review), "author_name": review.author.username, "message": message, "comments": comments}


class Reviews(TenantView):
    needs = "use"
    pagination_class = None

    @extend_schema(responses=ReviewsSerializer)
    def get(self, request: Request, id: str) -> Response:
        """The comments that were sent, on the paths that you may read."""
        change, rights = access_change(self.member, id, Level.READ)
        reviews = Review.objects.filter(change=change).select_related("author").order_by("created_at")
        shown = (_describe(review, rights.policy) for review in reviews)
        unread = InboxItem.objects.filter(session=change.session_id, kind=InboxItem.Kind.REVIEW, asks=True).count()
        results = [review for review in shown if review["message"] or review["comments"]]
        return Response(ReviewsSerializer({"results": results, "next": None, "unread": unread}).data)

    @extend_schema(request=NewReviewSerializer, responses={201: SentReviewSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Sends comments as one batch. The agent reads them at its next step, with any rejections."""
        change, rights = access_change(self.member, id, None)
        body = parse(NewReviewSerializer, request.data)
        if body["run"]:
            speak_in(self.member, change.session_id)
        review_id, run_id = acts.send_review(change, **body, rights=rights)
        return Response({"id": review_id, "run_id": run_id}, 201)


class ReasonSerializer(Fields):
    step = serializers.CharField()
    session_id = serializers.CharField()
    seq = serializers.IntegerField(help_text="Of the event that staged it.")
    time = serializers.DateTimeField()
    iteration = serializers.IntegerField()
    person = serializers.CharField(allow_null=True, help_text="Who staged it, if the agent did not.")
    words = serializers.CharField(help_text="The last that the agent had said in that run.")


class Reasons(TenantView):
    needs = "use"

    @extend_schema(responses=ReasonSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """The steps that made the hunks. Those of a session that you may not open are left out."""
        change, _ = access_change(self.member, id, Level.READ)
        return Response({"results": list(map(vars, reasons_for(change, self.member))), "next": None})


class WaitingChangeSerializer(Fields):
    change_id = serializers.CharField()
    session_id = serializers.CharField(allow_null=True, help_text="If it is yours, or shared with you.")
    title = serializers.CharField()
    repo_name = serializers.CharField()
    branch = serializers.CharField()
    author_name = serializers.CharField()
    mine = serializers.BooleanField()
    running = serializers.BooleanField()
    paths = serializers.ListField(child=serializers.CharField(), help_text="The first few.")
    files = serializers.IntegerField()
    pending = serializers.IntegerField()
    accepted = serializers.IntegerField()
    added = serializers.IntegerField()
    removed = serializers.IntegerField()
    updated_at = serializers.DateTimeField()


class WaitingChanges(TenantView):
    needs = "use"
    ordering = "-updated_at"

    @extend_schema(responses=WaitingChangeSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The changes that wait for you. A page may be short, or empty, and still have a `next`."""
        waiting = waiting_among(self.paginate_queryset(candidates(self.member)) or (), self.member)
        return self.get_paginated_response(list(map(vars, waiting)))
