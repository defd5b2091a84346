from django.urls import path

from changes.api import changes, contents, looks, repository_urls, secrets, ties

urlpatterns = [
    *repository_urls.urlpatterns,
    path("repos/<slug:id>/git-host", ties.RepositoryHost.as_view()),
    path("repos/<slug:id>/git-host/webhook", ties.RepositoryWebhook.as_view()),
    path("changes", changes.ChangeList.as_view()),
    path("changes/<slug:id>", changes.ChangeDetail.as_view()),
    path("changes/<slug:id>/file", contents.StagedFile.as_view()),
    path("changes/<slug:id>/tree", contents.StagedTree.as_view()),
    path("changes/<slug:id>/paths", contents.StagedPaths.as_view()),
    path("changes/<slug:id>/patch", contents.Patch.as_view()),
    path("changes/<slug:id>/hunks/<slug:hunk_id>/image", contents.HunkImage.as_view()),
    path("changes/<slug:id>/secrets", secrets.SecretFindings.as_view()),
    path("changes/<slug:id>/waivers", secrets.Waivers.as_view()),
    path("changes/<slug:id>/look", looks.LastLook.as_view()),
    path("changes/<slug:id>/look/since", looks.SinceLastLook.as_view()),
    path("changes/<slug:id>/viewed", looks.Viewed.as_view()),
]
