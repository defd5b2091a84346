from django.urls import path

from tenants.api.proving import exports, keys, proofs, state, webhook

urlpatterns = [
    path("audit/status", state.Status.as_view()),
    path("audit/verify", state.Verify.as_view()),
    path("audit/verifications", state.Verifications.as_view()),
    path("audit/checkpoint", proofs.LatestCheckpoint.as_view()),
    path("audit/proofs/inclusion", proofs.Inclusion.as_view()),
    path("audit/proofs/consistency", proofs.Consistency.as_view()),
    path("audit/key", keys.CurrentKey.as_view()),
    path("audit/keys", keys.KeyList.as_view()),
    path("audit/keys/rotate", keys.RotateKey.as_view()),
    path("audit/allowed-signers", keys.AllowedSigners.as_view()),
    path("audit/webhook", webhook.Webhook.as_view()),
    path("audit/export", exports.Export.as_view()),
    path("audit/csv", exports.Table.as_view()),
]
