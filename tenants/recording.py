"""Writes what a member did to their tenant's record, with that tenant's secrets redacted."""

from collections.abc import Mapping
from typing import Any

from audit import chain
from audit.models import Record
from audit.redaction import Redactor
from tenants.models import Member
from tenants.scoping import own_tenant
from tenants.vault import tenant_redactor


def record(
    type: str,
    detail: Mapping[str, Any],
    *,
    actor: Member | None,
    run_id: str | None = None,
    tool: str | None = None,
    redactor: Redactor | None = None,
) -> Record:
    """An `actor` of None is the operator, at the command line."""
    return chain.append(
        own_tenant(),
        type,
        detail,
        actor=actor.id if actor else chain.OPERATOR,
        redactor=redactor or tenant_redactor(),
        run_id=run_id,
        tool=tool,
    )
