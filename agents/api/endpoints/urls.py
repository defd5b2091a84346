from django.urls import path

from agents.api.endpoints import settings

urlpatterns = [
    path("models", settings.ModelList.as_view()),
    path("models/<slug:id>", settings.ModelDetail.as_view()),
    path("models/<slug:id>/test", settings.ModelTest.as_view()),
]
