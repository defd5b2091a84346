from django.db import models

from tenants.models import Repository
from tenants.scoping import TenantObject, TenantRow


class Route(TenantObject):
    """Models to try in turn."""

    class Order(models.TextChoices):
        MANUAL = "manual"
        COST = "cost"
        RATING = "rating"
        LATENCY = "latency"

    name = models.CharField(max_length=100)
    order = models.CharField(max_length=16, choices=Order, default=Order.MANUAL)
    model_ids = models.JSONField()  # one that has been deleted is passed over

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_route_a_name")]


class Rest(TenantRow):
    """A model that failed is tried last until then."""

    endpoint_id = models.CharField(max_length=24, unique=True)
    until = models.DateTimeField()
    code = models.CharField(max_length=64)


class AllowedModels(TenantRow):
    """With this row, the repository's code goes to no other model, even once these have been deleted."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="+")
    model_ids = models.JSONField()
