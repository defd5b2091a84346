from django.urls import include, path

from agents.api.triggers import linking

urlpatterns = [
    path("linked-accounts", linking.LinkedAccountList.as_view()),
    path("linked-accounts/codes", linking.LinkCodes.as_view()),
    path("linked-accounts/<slug:id>", linking.LinkedAccountDetail.as_view()),
    path("", include("agents.triggers.automations.urls")),
    path("", include("agents.triggers.chat.urls")),
    path("", include("agents.triggers.hosts.urls")),
]
