from django.urls import path

from agents.api.triggers import git_hosts

urlpatterns = [
    path("git-hosts", git_hosts.GitHostList.as_view()),
    path("git-hosts/<slug:id>", git_hosts.GitHostDetail.as_view()),
    path("git-hosts/<slug:id>/repos", git_hosts.HostedRepositories.as_view()),
    path("git-hosts/<slug:id>/deliveries", git_hosts.Deliveries.as_view()),
    path("inbound/git-hosts/<slug:id>/repos/<slug:repo_id>", git_hosts.Webhook.as_view()),
]
