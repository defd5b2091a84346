from django.urls import path

from changes.api import browsing, previews, repositories

urlpatterns = [
    path("repos", repositories.RepositoryList.as_view()),
    path("repos/<slug:id>", repositories.RepositoryDetail.as_view()),
    path("repos/<slug:id>/sync", repositories.RepositorySync.as_view()),
    path("repos/<slug:id>/preview/tree", previews.TreePreview.as_view()),
    path("repos/<slug:id>/preview/path", previews.PathPreview.as_view()),
    path("repos/<slug:id>/branches", browsing.Branches.as_view()),
    path("repos/<slug:id>/tree", browsing.Tree.as_view()),
    path("repos/<slug:id>/blame", browsing.Blame.as_view()),
    path("repos/<slug:id>/file", browsing.FileContent.as_view()),
]
