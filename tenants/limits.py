"""What a tenant's admins allow its runs, within the operator's ceilings."""

from collections.abc import Mapping

from django.conf import settings
from django.db import transaction

from tenants.models import Member, Tenant
from tenants.problems import Invalid
from tenants.queue.bell import ring
from tenants.recording import record


def ceilings() -> dict[str, int]:
    return {"run_steps": settings.MOST_STEPS, "member_runs": settings.MEMBER_RUNS, "tenant_runs": settings.TENANT_RUNS}


def limit_of(tenant: Tenant, name: str) -> int:
    """The operator may have lowered a ceiling since the admin chose."""
    ceiling = ceilings()[name]
    return min(getattr(tenant, name) or ceiling, ceiling)


@transaction.atomic
def set_limits(limits: Mapping[str, int | None], *, actor: Member) -> None:
    for name, ceiling in ceilings().items():
        if (limits.get(name) or 0) > ceiling:
            advice = f"The operator allows at most {ceiling:,}."
            field = {"errors": {name: [advice]}, "error_codes": {name: ["above_ceiling"]}}
            raise Invalid("above_ceiling", f"{name}: {advice}", limit=ceiling, **field)
    if limits:
        Tenant.objects.filter(pk=actor.tenant_id).update(**limits)
        record("limits:update", limits, actor=actor)
        transaction.on_commit(ring)
