from django.urls import path

from agents.api import (
    attachments,
    budgets,
    commands,
    conferring,
    events,
    halting,
    memories,
    mentions,
    profiles,
    rewinding,
    routing,
    runs,
    sessions,
    skills,
    steers,
)
from agents.api.billing import urls as billing_urls
from agents.api.endpoints import urls as endpoint_urls
from agents.api.mcp import urlpatterns as mcp_urls
from agents.api.policy import urls as policy_urls
from agents.api.proving import urls as proving_urls
from agents.api.review import urls as review_urls
from agents.api.search import urls as search_urls

urlpatterns = [
    path("model-routes", routing.RouteList.as_view()),
    path("model-routes/<slug:id>", routing.RouteDetail.as_view()),
    path("models/<slug:id>/health", routing.ModelHealth.as_view()),
    path("repos/<slug:id>/models", routing.RepositoryModels.as_view()),
    path("repos/<slug:id>/paths", mentions.RepositoryPaths.as_view()),
    path("agent/sessions", sessions.SessionList.as_view()),
    path("agent/sessions/<slug:id>", sessions.SessionDetail.as_view()),
    path("agent/sessions/<slug:id>/run", commands.StartRun.as_view()),
    path("agent/sessions/<slug:id>/steer", commands.Steer.as_view()),
    path("agent/sessions/<slug:id>/steers/<slug:steer_id>", steers.QueuedSteer.as_view()),
    path("agent/sessions/<slug:id>/stop", commands.Stop.as_view()),
    path("agent/sessions/<slug:id>/compact", commands.Compact.as_view()),
    path("agent/sessions/<slug:id>/plan", conferring.ApprovePlan.as_view()),
    path("agent/sessions/<slug:id>/questions/<slug:question_id>", conferring.AnswerQuestion.as_view()),
    path("agent/profiles", profiles.ProfileList.as_view()),
    path("agent/profiles/<slug:id>", profiles.ProfileDetail.as_view()),
    path("agent/sessions/<slug:id>/events", events.SessionEvents.as_view()),
    path("agent/sessions/<slug:id>/export", sessions.SessionExport.as_view()),
    path("agent/sessions/<slug:id>/rewind", rewinding.Rewind.as_view()),
    path("agent/sessions/<slug:id>/fork", rewinding.Fork.as_view()),
    path("agent/sessions/<slug:id>/relatives", rewinding.Relatives.as_view()),
    path("agent/sessions/<slug:id>/compare/<slug:other_id>", rewinding.Comparison.as_view()),
    path("agent/runs/<slug:id>", runs.RunDetail.as_view()),
    path("agent/runs/<slug:id>/continue", halting.ContinueRun.as_view()),
    path("agent/stop-all", halting.StopAll.as_view()),
    path("attachments", attachments.AttachmentList.as_view()),
    path("attachments/<slug:id>", attachments.AttachmentDetail.as_view()),
    path("members/<slug:id>", halting.MemberDetail.as_view()),
    path("budgets", budgets.BudgetList.as_view()),
    path("budgets/<slug:id>", budgets.BudgetDetail.as_view()),
    path("memories", memories.MemoryList.as_view()),
    path("memories/<slug:id>", memories.MemoryDetail.as_view()),
    path("skills", skills.SkillList.as_view()),
    path("skills/<slug:id>", skills.SkillDetail.as_view()),
    path("templates", skills.TemplateList.as_view()),
    path("templates/<slug:id>", skills.TemplateDetail.as_view()),
    path("repos/<slug:id>/slash-commands", skills.RepositoryCommands.as_view()),
    path("agent/sessions/<slug:id>/slash-commands", skills.SessionCommands.as_view()),
    *proving_urls.urlpatterns,
    *billing_urls.urlpatterns,
    *endpoint_urls.urlpatterns,
    *mcp_urls,
    *search_urls.urlpatterns,
    *review_urls.urlpatterns,
    *policy_urls.urlpatterns,
]
