from django.urls import path

from agents.api.billing import usage

urlpatterns = [
    path("usage", usage.Usage.as_view()),
    path("usage/calls", usage.UsageCalls.as_view()),
    path("usage/export", usage.UsageExport.as_view()),
]
