from django.db import models

from tenants.models import Secret
from tenants.prepared import Prepared
from tenants.scoping import TenantRow


class WebAccess(TenantRow):
    hosts = models.JSONField(default=list)  # in the syntax of sandbox.proxy
    search_url = models.CharField(max_length=2000, blank=True)
    search_secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    unlisted_results = models.BooleanField(default=False)  # whether a search also shows what cannot be fetched

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_web_access_a_tenant")]


_stored = Prepared(lambda: WebAccess.objects.select_related("search_secret"))


def web_access() -> WebAccess:
    return _stored.first() or WebAccess()
