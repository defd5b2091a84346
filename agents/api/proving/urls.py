from django.urls import path

from agents.api.proving import commits, retention, stories

urlpatterns = [
    path("audit/runs/<slug:id>", stories.RunStory.as_view()),
    path("audit/runs/<slug:id>/bundle", stories.RunBundle.as_view()),
    path("audit/commits/<slug:id>", commits.CommitStory.as_view()),
    path("commits/<slug:id>", commits.Provenance.as_view()),
    path("commits/<slug:id>/receipt", commits.CommitReceipt.as_view()),
    path("retention", retention.Retention.as_view()),
    path("holds", retention.HoldList.as_view()),
    path("holds/<slug:id>", retention.HoldDetail.as_view()),
    path("erasures", retention.ErasureList.as_view()),
    path("erasures/<slug:id>", retention.ErasureDetail.as_view()),
]
