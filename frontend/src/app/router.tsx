import type { ComponentType } from "react";
import { createBrowserRouter, Navigate } from "react-router";
import { InvitationPage } from "@/features/auth/InvitationPage";
import { RestartOnLogin } from "@/features/auth/LoginAgain";
import { LoginPage } from "@/features/auth/LoginPage";
import { RequireLogin, RequirePermission } from "@/features/auth/Require";
import { HomePage } from "@/features/sessions/HomePage";
import { Waiting } from "@/ui/Spinner";
import { Crashed, NotFound } from "./DeadEnds";
import { Shell } from "./Shell";

/** A route whose page is fetched when it is first visited. */
function page<Name extends string>(
  path: string,
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
  name: Name,
) {
  return { path, lazy: async () => ({ Component: (await load())[name] }) };
}

const pages = [
  { index: true, Component: HomePage },
  {
    Component: RestartOnLogin,
    children: [
      page("sessions/:id", () => import("@/features/sessions/SessionPage"), "SessionPage"),
      page("changes/:id", () => import("@/features/review/ChangePage"), "ChangePage"),
    ],
  },
  page("sessions/:id/compare", () => import("@/features/forks/ComparePage"), "ComparePage"),
  page("alerts", () => import("@/features/alerts/AlertsPage"), "AlertsPage"),
  page("usage", () => import("@/features/usage/UsagePage"), "UsagePage"),
  page("reviews", () => import("@/features/review/InboxPage"), "InboxPage"),
  page("commits/:id", () => import("@/features/provenance/CommitPage"), "CommitPage"),
  page("library", () => import("@/features/library/LibraryPage"), "LibraryPage"),
  page("automations", () => import("@/features/automations/AutomationsPage"), "AutomationsPage"),
  page("automations/:id", () => import("@/features/automations/AutomationPage"), "AutomationPage"),
  page("approvals", () => import("@/features/approvals/ApprovalsPage"), "ApprovalsPage"),
  {
    element: <RequirePermission permission="audit" />,
    children: [
      page("audit", () => import("@/features/audit/AuditPage"), "AuditPage"),
      page("audit/proof", () => import("@/features/proof/ProofPage"), "ProofPage"),
      page(
        "settings/retention",
        () => import("@/features/retention/RetentionPage"),
        "RetentionPage",
      ),
    ],
  },
  { path: "settings", element: <Navigate to="repos" replace /> },
  page("settings/budgets", () => import("@/features/budgets/BudgetsPage"), "BudgetsPage"),
  page("settings/repos", () => import("@/features/repos/ReposPage"), "ReposPage"),
  page("settings/repos/:id", () => import("@/features/repos/RepoPage"), "RepoPage"),
  page("settings/tokens", () => import("@/features/tokens/TokensPage"), "TokensPage"),
  page("settings/account", () => import("@/features/account/AccountPage"), "AccountPage"),
  {
    element: <RequirePermission permission="administer" />,
    children: [
      page(
        "usage/comparison",
        () => import("@/features/usage/comparison/ComparisonPage"),
        "ComparisonPage",
      ),
      page("settings/policy", () => import("@/features/policy/PolicyPage"), "PolicyPage"),
      page(
        "settings/connections",
        () => import("@/features/connections/ConnectionsPage"),
        "ConnectionsPage",
      ),
      page(
        "settings/integrations",
        () => import("@/features/integrations/IntegrationsPage"),
        "IntegrationsPage",
      ),
      page("settings/models", () => import("@/features/models/ModelsPage"), "ModelsPage"),
      page("settings/members", () => import("@/features/people/MembersPage"), "MembersPage"),
      page("settings/teams", () => import("@/features/people/TeamsPage"), "TeamsPage"),
      page("settings/sso", () => import("@/features/sso/SsoSettingsPage"), "SsoSettingsPage"),
    ],
  },
  { path: "*", Component: NotFound },
];

export const router = createBrowserRouter([
  {
    ErrorBoundary: Crashed,
    hydrateFallbackElement: <Waiting />,
    children: [
      { path: "login", Component: LoginPage },
      { path: "invite", Component: InvitationPage },
      page("sso", () => import("@/features/auth/SsoPage"), "SsoPage"),
      page("forgot", () => import("@/features/auth/LinkPages"), "ForgotPage"),
      page("reset", () => import("@/features/auth/LinkPages"), "ResetPage"),
      page("confirm", () => import("@/features/auth/LinkPages"), "ConfirmPage"),
      { Component: RequireLogin, children: [{ Component: Shell, children: pages }] },
    ],
  },
]);
