import json
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, ConfigDict, Field, RootModel, create_model
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import remove_query_param, replace_query_param

from agents.access import open_transcript
from agents.event_types import EVENT_TYPES
from agents.events import LIVE_TYPES, EventData, as_json
from agents.live.following import Subscription, check_room
from agents.live.sse import hand_over, wants_stream
from agents.models import Event
from tenants.api.base import Fields, TenantView, parse
from tenants.authentication import credential_of

_LATER = ConfigDict(defer_build=True)  # these models are only for the API's schema


def _envelope(data: type[EventData]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        "v": Literal[1],
        **({} if data in LIVE_TYPES else {"seq": int}),
        "type": Literal[data.type],
        "time": datetime,
        "session_id": str,
        "run_id": str | None,
        "iteration": int,
        "data": data,
    }
    return create_model(f"{data.type.title().replace('_', '')}Event", __config__=_LATER, **fields)


def _page_schema() -> type[BaseModel]:
    union: Any = reduce(or_, map(_envelope, EVENT_TYPES))
    root: Any = (Annotated[union, Field(discriminator="type")], ...)
    event: Any = create_model("Event", __base__=RootModel, __config__=_LATER, root=root)
    return create_model("EventPage", __config__=_LATER, results=list[event], next=str | None)


class EventQuerySerializer(Fields):
    after = serializers.IntegerField(min_value=0, max_value=2**62, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=10_000, default=1000)
    last = serializers.IntegerField(
        min_value=1, max_value=10_000, required=False, help_text="Starts no more than this many events from the end."
    )


class SessionEvents(TenantView):
    needs = "use"
    pagination_class = None

    @extend_schema(parameters=[EventQuerySerializer], responses=_page_schema())
    def get(self, request: Request, id: str) -> HttpResponse:
        """The events after `after` or `Last-Event-ID`: a list or, with `Accept: text/event-stream`, live."""
        session = open_transcript(self.member, id)
        resumed = {"after": seen} if (seen := request.headers.get("Last-Event-ID")) else {}
        query = parse(EventQuerySerializer, {**request.query_params.dict(), **resumed})
        after = max(query["after"], session.last_seq - query.get("last", session.last_seq))
        if wants_stream(request):
            check_room(session.tenant_id)
            credential = credential_of(request, self.member)
            return hand_over(request, Subscription(session.tenant_id, session.id, credential, after))
        last = min(session.last_seq, after + query["limit"])  # seq has no gaps
        events = Event.objects.filter(session=session, seq__gt=after, seq__lte=last).order_by("seq")
        address = remove_query_param(request.build_absolute_uri(), "last")  # or new events would open a gap
        following = replace_query_param(address, "after", last) if last < session.last_seq else None
        page = f'{{"results": {as_json(events)}, "next": {json.dumps(following)}}}'
        return HttpResponse(page, content_type="application/json")
