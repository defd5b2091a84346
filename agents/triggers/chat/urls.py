from django.urls import path

from agents.triggers.chat import api

urlpatterns = [
    path("chats", api.ChatList.as_view()),
    path("chats/<slug:id>", api.ChatDetail.as_view()),
    path("chats/<slug:id>/test", api.ChatTest.as_view()),
    path("chats/<slug:id>/deliveries", api.ChatDeliveries.as_view()),
    path("inbound/chats/<slug:id>", api.ChatEvents.as_view()),
]
