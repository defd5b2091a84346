"""OpenID Connect's code flow, with PKCE and a nonce, through django-allauth. It ends in claims, not in a login."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx2
import jwt
from allauth.socialaccount.internal import jwtkit
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from requests import RequestException

from tenants import vault
from tenants.models import IdentityProvider
from tenants.problems import Invalid, Unreachable
from tenants.sso.providers import redirect_uri
from tenants.sso.transport import check_scheme

_ALGORITHMS = [*(f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)), "EdDSA"]
_CLOCK_SKEW_SECONDS = 60
_FAULTS = (httpx2.HTTPError, httpx2.InvalidURL, RequestException, OAuth2Error, jwt.PyJWTError)
_WRONG_SHAPE = (LookupError, TypeError, ValueError, AttributeError, RecursionError)  # allauth takes JSON on trust


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        cause = str(error)[:300] or type(error).__name__
        raise Unreachable("provider_failed", f"The provider could not be used ({cause}). Check its settings.") from None
    except _WRONG_SHAPE as error:
        detail = f"The provider's answer is not OpenID Connect ({type(error).__name__}: {str(error)[:100]})."
        raise Unreachable("provider_failed", detail) from None


class _Adapter(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def __init__(self, provider: "Provider") -> None:
        super().__init__(provider.request, provider.sub_id)
        self._provider = provider

    def get_provider(self) -> "Provider":
        return self._provider

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return redirect_uri(request, self._provider.stored.tenant)

    @property
    def basic_auth(self) -> bool:
        return "client_secret_post" not in self.openid_config.get("token_endpoint_auth_methods_supported", [])

    def claims(self, code: str, state: dict[str, Any]) -> dict[str, Any]:
        """allauth's own last step would skip the signature and the nonce, and not match userinfo to the ID token."""
        config, app = self.openid_config, self._provider.app
        tokens = self.get_client(self.request, app).get_access_token(code, state["pkce_code_verifier"])
        _, key = jwtkit.fetch_key(tokens["id_token"], config["jwks_uri"], jwtkit.lookup_kid_jwk)
        claims: dict[str, Any] = jwt.decode(
            tokens["id_token"],
            key,
            algorithms=_ALGORITHMS,
            issuer=config["issuer"],
            audience=app.client_id,
            leeway=_CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "sub"]},
        )
        if claims.get("nonce") != state["nonce"] or claims.get("azp", app.client_id) != app.client_id:
            raise OAuth2Error("the ID token was made for another login")
        more = self._fetch_user_info(tokens["access_token"]) if config.get("userinfo_endpoint") else claims
        if more["sub"] != claims["sub"]:
            raise OAuth2Error("userinfo describes someone else than the ID token")
        return {**more, **claims}


class Provider(OpenIDConnectProvider):  # type: ignore[misc]
    def __init__(self, request: HttpRequest, stored: IdentityProvider) -> None:
        app = SocialApp(
            provider=self.id,
            provider_id=stored.revision,  # a login that began under other settings finds no state
            client_id=stored.client_id,
            secret=vault.reveal(stored.secret),
            settings={"server_url": stored.issuer.rstrip("/"), "scope": stored.scopes, "oauth_pkce_enabled": True},
        )
        super().__init__(request, app)
        self.stored, self._adapter = stored, _Adapter(self)

    def get_oauth2_adapter(self, request: HttpRequest) -> _Adapter:
        return self._adapter

    def discover(self) -> None:
        with _talking():
            config = self._adapter.openid_config
            if config["issuer"].rstrip("/") != self.stored.issuer.rstrip("/"):
                raise Invalid("wrong_issuer", f"That provider calls itself {config['issuer'][:200]!r}. Give that URL.")
            for name in ("authorization_endpoint", "token_endpoint", "jwks_uri"):
                check_scheme(httpx2.URL(config[name]))

    def begin(self, data: dict[str, Any]) -> str:
        """Returns where to send the browser. `data` waits in its session."""
        self.discover()
        nonce, endpoint = secrets.token_urlsafe(24), self._adapter.authorize_url
        with _talking():
            url: str = self.redirect(self.request, "login", data=data, auth_params={"nonce": nonce}, nonce=nonce).url
        return url.replace(f"{endpoint}?", f"{endpoint}&", 1) if urlsplit(endpoint).query else url

    def take_state(self) -> dict[str, Any]:
        """Once, within ten minutes, and only in the browser that began."""
        try:
            return dict(self.unstash_redirect_state(self.request, self.request.GET.get("state", "")))
        except PermissionDenied:
            raise Invalid("sso_expired", "This login was not begun here, or took too long. Start again.") from None

    def finish(self, state: dict[str, Any]) -> dict[str, Any]:
        query = self.request.GET
        if "error" in query or "code" not in query:
            raise Invalid("sso_declined", f"The provider did not log you in ({query.get('error', '')[:100]!r}).")
        self.discover()
        with _talking():
            if query.get("iss", issuer := self._adapter.openid_config["issuer"]) != issuer:
                raise OAuth2Error("the answer came from another issuer")
            return self._adapter.claims(query["code"], state)
