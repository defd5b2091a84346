"""Every query on a tenant's rows is narrowed to the current tenant, and raises if there is none."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import models
from django_scopes import ScopeError, get_scope, scope, scopes_disabled

_Row = TypeVar("_Row", bound=models.Model)


def new_id() -> str:
    return secrets.token_hex(12)


@contextmanager
def tenant_scope(tenant_id: str) -> Iterator[None]:
    with scope(tenant=tenant_id):
        yield


@contextmanager
def across_tenants() -> Iterator[None]:
    """For the few look-ups that find out which tenant is meant."""
    with scopes_disabled():
        yield


def current_tenant() -> str | None:
    """None only inside `across_tenants`."""
    state = get_scope()
    if not state.get("_enabled", True):
        return None
    if not state.get("tenant"):
        raise ScopeError("This query needs a tenant: enter tenant_scope() first.")
    return str(state["tenant"])


def own_tenant() -> str:
    tenant_id = current_tenant()
    assert tenant_id, "this is done within one tenant"
    return tenant_id


def keep_in_scope(row: Any) -> None:
    tenant_id = current_tenant()
    row.tenant_id = row.tenant_id or tenant_id
    if tenant_id and row.tenant_id != tenant_id:
        raise ScopeError("This row belongs to another tenant.")


class TenantManager(models.Manager[_Row]):
    def get_queryset(self) -> models.QuerySet[_Row]:
        rows = super().get_queryset()
        tenant_id = current_tenant()
        return rows if tenant_id is None else rows.filter(tenant_id=tenant_id)

    def none(self) -> models.QuerySet[_Row]:
        return super().get_queryset().none()

    def bulk_create(self, objs: Iterable[_Row], *args: Any, **kwargs: Any) -> list[_Row]:
        rows = list(objs)
        for row in rows:
            keep_in_scope(row)
        return self.get_queryset().bulk_create(rows, *args, **kwargs)


class TenantRow(models.Model):
    """A row that belongs to a tenant. It takes the current tenant, and refuses to be written under another."""

    tenant = models.ForeignKey("tenants.Tenant", models.CASCADE, related_name="+", db_index=False)

    objects = TenantManager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        keep_in_scope(self)
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        keep_in_scope(self)
        return super().delete(*args, **kwargs)


class TenantObject(TenantRow):
    """A row that the API names by an opaque id."""

    id = models.CharField(primary_key=True, max_length=24, default=new_id, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
