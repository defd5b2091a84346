from django.urls import path

from agents.api.search import views

urlpatterns = [
    path("repos/<slug:id>/search", views.Search.as_view()),
    path("repos/<slug:id>/outline", views.Outline.as_view()),
    path("repos/<slug:id>/index", views.IndexProgress.as_view()),
    path("changes/<slug:id>/search", views.StagedSearch.as_view()),
    path("changes/<slug:id>/outline", views.StagedOutline.as_view()),
    path("changes/<slug:id>/index", views.StagedIndexProgress.as_view()),
]
