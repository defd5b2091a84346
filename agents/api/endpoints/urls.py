from django.urls import path

from agents.api.endpoints import settings, trying

urlpatterns = [
    path("models", settings.ModelList.as_view()),
    path("models/<slug:id>", settings.ModelDetail.as_view()),
    path("models/<slug:id>/available", trying.ModelOffer.as_view()),
    path("models/<slug:id>/test", trying.ModelTest.as_view()),
    path("model-setup/presets", trying.PresetList.as_view()),
    path("model-setup/facts", trying.ModelFacts.as_view()),
    path("model-setup/available", trying.DraftOffer.as_view()),
    path("model-setup/test", trying.DraftTest.as_view()),
]
