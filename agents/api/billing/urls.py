from django.urls import path

from agents.api.billing import comparison, usage

urlpatterns = [
    path("usage", usage.Usage.as_view()),
    path("usage/calls", usage.UsageCalls.as_view()),
    path("usage/export", usage.UsageExport.as_view()),
    path("usage/comparison", comparison.UsageComparison.as_view()),
    path("usage/comparison/columns", comparison.UsageComparisonColumns.as_view()),
]
