"""Turns a request's token or cookie into a member, who becomes `request.auth`."""

from dataclasses import dataclass
from typing import Any, Literal

from django.contrib.auth import HASH_SESSION_KEY
from django.contrib.sessions.backends.base import SessionBase
from django.contrib.sessions.backends.db import SessionStore
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from tenants.access import active_members, require, require_scope
from tenants.api.errors import record_denial
from tenants.log_context import add_log_ids
from tenants.logins import TENANT_KEY, current_membership, sso_required
from tenants.models import Member, Token, User
from tenants.prepared import Prepared
from tenants.problems import Forbidden, Unauthenticated
from tenants.scoping import across_tenants
from tenants.sso.logins import SSO_KEY, vouched_member
from tenants.tokens import has_expired, hash_token, note_use

_member = Prepared(lambda id: active_members().select_related("user", "tenant").filter(pk=id))
_token = Prepared(lambda hash: Token.objects.filter(hash=hash))
_held = Prepared(
    lambda hash: Token.objects.select_related("member__user", "member__tenant").filter(hash=hash), across=True
)


@dataclass(frozen=True)
class Credential:
    """What a long-lived stream was opened with, so that it can ask again whether that still holds."""

    member_id: str
    token_hash: str = ""
    session_key: str = ""

    def member(self) -> Member:
        member = _member.first(self.member_id)
        if member and self.token_hash:
            member.token = _token.first(self.token_hash)
        if member is None or not self._holds_for(member):
            raise Unauthenticated("not_authenticated", "Your login or token has ended. Log in again.")
        return member

    def _holds_for(self, member: Member) -> bool:
        if self.token_hash:
            return member.token is not None and not has_expired(member.token)
        session = SessionStore(self.session_key)
        if SSO_KEY in session:
            return vouched_member(session) == member
        # A new password leaves the login's row in place, but changes this hash.
        return session.get(HASH_SESSION_KEY) == member.user.get_session_auth_hash() and not member.tenant.sso_required


def bearer_hash(header: str) -> str:
    scheme, _, value = header.partition(" ")
    return hash_token(value.strip()) if scheme.lower() == "bearer" else ""


def token_holder(token_hash: str) -> Member | None:
    with across_tenants():
        token = _held.first(token_hash)
        if token is None or token.member.removed:
            return None
        if has_expired(token):
            raise Unauthenticated("token_expired", f"This token expired on {token.expires_at:%F}. Create a new one.")
        note_use(token)
    token.member.token = token
    return token.member


def cookie_holder(user: object, session: SessionBase, attempt: dict[str, str]) -> Member | None:
    """A provider's login is one member. A password is any member of the account whose tenant accepts passwords."""
    if not isinstance(user, User):
        return vouched_member(session)
    member = current_membership(user, session.get(TENANT_KEY))
    if member is None:
        raise Forbidden("no_membership", "You are not a member of any tenant. Ask for an invitation.")
    if member.tenant.sso_required:
        record_denial(member, "sso_required", attempt)
        raise sso_required(member.tenant)
    return member


def way_in(request: Request) -> Literal["token", "sso", "password"]:
    if isinstance(request.auth, Member) and request.auth.token:
        return "token"
    return "sso" if SSO_KEY in request.session else "password"


def credential_of(request: Request, member: Member) -> Credential:
    token_hash = bearer_hash(request.headers.get("Authorization", ""))
    return Credential(member.id, token_hash, request.session.session_key or "")


class TokenAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Member] | None:
        token_hash = bearer_hash(request.headers.get("Authorization", ""))
        if not token_hash:
            return None
        member = token_holder(token_hash)
        if member is None:
            raise exceptions.AuthenticationFailed(
                "This token is unknown or was revoked. Create a new one.", code="invalid_token"
            )
        return member.user, member

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class CookieAuthentication(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Member] | None:
        member = cookie_holder(
            request._request.user, request.session, {"method": str(request.method), "route": request.path}
        )
        if member is None:
            return None
        self.enforce_csrf(request)
        return member.user, member

    def enforce_csrf(self, request: Request) -> None:
        try:
            super().enforce_csrf(request)
        except exceptions.PermissionDenied as refusal:
            advice = "Reload the page. Behind a proxy, the operator must set COUNTERSIGN_PUBLIC_URL."
            raise Forbidden("csrf_failed", f"{refusal.detail} {advice}") from None


class RoleAllows(permissions.BasePermission):
    """Enforces a view's `needs`, and `needs_to_write` if it has one. A view that names none raises."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.auth, Member):
            raise exceptions.NotAuthenticated("Log in, or send the header `Authorization: Bearer TOKEN`.")
        add_log_ids(tenant_id=request.auth.tenant_id, member_id=request.auth.id)
        needs = view.needs
        writes = request.method not in permissions.SAFE_METHODS
        require(request.auth, getattr(view, "needs_to_write", needs) if writes else needs)
        if writes:
            require_scope(request.auth, "propose")
        return True


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class CookieScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = CookieAuthentication
    name = "cookie"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": "sessionid"}
