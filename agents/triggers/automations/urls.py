from django.urls import path

from agents.triggers.automations import views

urlpatterns = [
    path("automations", views.AutomationList.as_view()),
    path("automations/preview", views.AutomationPreview.as_view()),
    path("automations/<slug:id>", views.AutomationDetail.as_view()),
    path("automations/<slug:id>/history", views.AutomationHistory.as_view()),
    path("automations/<slug:id>/run", views.AutomationRun.as_view()),
    path("automations/<slug:id>/secret", views.AutomationSecret.as_view()),
    path("inbound/automations/<slug:id>", views.AutomationDeliveries.as_view()),
]
