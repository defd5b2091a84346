from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from django.db import IntegrityError, transaction

from agents.profiles.models import Profile
from agents.routing.models import Route
from agents.routing.routes import find_for_route
from agents.tools.catalog import TOOLS
from tenants import caps
from tenants.access import find
from tenants.models import Member
from tenants.problems import Conflict, Invalid
from tenants.recording import record

SUPPLIED = "mcp_"  # begins the name of a tool that is not known until a server is asked


def save_profile(profile: Profile, fields: Mapping[str, Any], *, actor: Member) -> Profile:
    if fields["model_id"] and fields["route_id"]:
        raise Invalid("model_and_route", "Give model_id or route_id, not both.")
    for pattern in fields["tools"] or ():
        if not (pattern.startswith(SUPPLIED) or any(fnmatchcase(name, pattern) for name in TOOLS)):
            raise Invalid("unknown_tool", f"There is no tool {pattern}. The tools are: {', '.join(TOOLS)}.")
    profile.endpoint = find_for_route(fields["model_id"]) if fields["model_id"] else None
    profile.route = find(Route.objects.all(), fields["route_id"], "route") if fields["route_id"] else None
    for name in ("name", "description", "instructions", "tools", "mode"):
        setattr(profile, name, fields[name])
    type = "profile:create" if profile._state.adding else "profile:update"
    try:
        with transaction.atomic():
            profile.save()
            record(type, {"profile_id": profile.id, **fields}, actor=actor)
            caps.PROFILES.check(Profile.objects.count())
    except IntegrityError:
        raise Conflict("name_taken", f"There is a profile {profile.name} already. Choose another name.") from None
    return profile


@transaction.atomic
def delete_profile(profile: Profile, *, actor: Member) -> None:
    detail = {"profile_id": profile.id, "name": profile.name}
    profile.delete()
    record("profile:delete", detail, actor=actor)
