"""Where a tenant's URLs and paths may lead: public addresses, and what the operator has allowed."""

import ipaddress
import socket
from contextlib import suppress
from pathlib import Path

import httpx2
from django.conf import settings

from tenants.models import Tenant
from tenants.problems import Invalid, Unreachable
from tenants.scoping import own_tenant

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

OWN_FOLDER = "{tenant}"  # in a root, it stands for the slug. Any other root is open to every tenant.
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Python calls these global, yet they lead inside: site-local IPv6, and two clouds' services for their own machines.
_INSIDE = [ipaddress.ip_network(each) for each in ("fec0::/10", "192.0.0.0/24", "168.63.129.16/32")]


def _unwrap(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, ipaddress.IPv4Address):
        return address
    if address in _NAT64:
        return ipaddress.IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _allowed_by(entry: str, host: str, address: Address) -> bool:
    try:
        return address in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return entry.lower() == host.lower()


def _is_public(dialled: str) -> bool:
    address = _unwrap(ipaddress.ip_address(dialled))
    special = address.is_multicast or address.is_reserved or any(address in network for network in _INSIDE)
    return address.is_global and not special


def _listed(host: str, address: Address) -> bool:
    return any(_allowed_by(entry, host, address) for entry in settings.PRIVATE_HOSTS)


def check_address(host: str, dialled: str) -> None:
    if not _is_public(dialled) and not _listed(host, _unwrap(ipaddress.ip_address(dialled))):
        raise Invalid(
            "private_address",
            f"{host} is a private address, which this server may not call. To allow it, the operator "
            f"adds {host} to COUNTERSIGN_PRIVATE_HOSTS and restarts.",
        )


def _look_up(host: str) -> list[str]:
    try:
        return [*dict.fromkeys(str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))]
    except (OSError, ValueError):
        return []


def resolve(host: str) -> list[str]:
    """The host's allowed addresses. Dial these and not the name, which could answer otherwise next time."""
    if not (found := _look_up(host)):
        raise Unreachable("unknown_host", f"The host {host} was not found. Check the URL.")
    allowed, refusals = [], []
    for address in found:
        try:
            check_address(host, address)
            allowed.append(address)
        except Invalid as refusal:
            refusals.append(refusal)
    if not allowed:
        raise refusals[0]
    return sorted(allowed, key=lambda address: ":" in address)  # many networks drop IPv6 without a word


def resolve_proxy(proxy: str, *, target: httpx2.URL, own_authority: bool) -> list[str]:
    """The addresses at which `proxy` may be asked for `target`.

    A proxy looks the name up for itself, and may be told otherwise than we were. One on a private address could so be
    led to its neighbours. It is asked only for an address, a name that the operator has listed, or a name that the
    server must prove with its certificate. A tenant's own authority could vouch for any name that is known only inside.
    """
    host = target.raw_host.decode()
    found = _look_up(host)
    for address in found:  # the proxy may pick any of them
        check_address(host, address)
    addresses = resolve(proxy)
    proven = target.scheme == "https" and bool(found or not own_authority)
    if proven or host in found or host in map(str.lower, settings.PRIVATE_HOSTS):
        return addresses
    if outside := list(filter(_is_public, addresses)):
        return outside
    raise Invalid(
        "private_address",
        f"The proxy is on a private network, and this server cannot tell where it would find {host}. To allow it, "
        f"the operator adds {host} to COUNTERSIGN_PRIVATE_HOSTS and restarts.",
    )


def is_listed(host: str) -> bool:
    """Whether the operator has vouched for every address that it would be dialled at."""
    return all(_listed(host, _unwrap(ipaddress.ip_address(address))) for address in resolve(host))


def check_host(host: str) -> None:
    """For saving a URL. A name that does not resolve yet is let through: each use checks again."""
    with suppress(Unreachable):
        resolve(host)


def check_url(text: str, advice: str) -> None:
    """For saving an HTTP URL. `advice` says how one must look."""
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or not 0 < (url.port or 1) < 65536:
        raise Invalid("invalid_url", advice)
    check_host(url.raw_host.decode())


def outer_roots() -> list[Path]:
    """For each root, the folder that holds it for every tenant."""
    return [
        next(folder for folder in (root, *root.parents) if OWN_FOLDER not in str(folder))
        for root in settings.LOCAL_REPO_ROOTS
    ]


def _own_root(root: Path) -> Path:
    if OWN_FOLDER not in str(root):
        return root
    return Path(str(root).replace(OWN_FOLDER, Tenant.objects.get(pk=own_tenant()).slug)).resolve()


def check_local_path(path: str) -> None:
    try:
        real = Path(path).resolve()
    except (OSError, RuntimeError, ValueError):  # links in a circle, or a NUL
        raise Invalid("invalid_url", "That path cannot be followed. Give the absolute path of a repository.") from None
    inside = any(real.is_relative_to(_own_root(root)) for root in settings.LOCAL_REPO_ROOTS)
    if not inside or real.is_relative_to(settings.DATA_DIR):  # which holds other tenants' mirrors
        raise Invalid(
            "path_not_allowed",
            f"{path} is not in a folder that the operator has opened for repositories. "
            "Use a git URL, or have its folder added to COUNTERSIGN_LOCAL_REPO_ROOTS.",
        )
