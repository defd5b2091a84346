import {
  Building2,
  CalendarClock,
  ChartColumn,
  CircleUserRound,
  Cpu,
  FolderGit2,
  GitPullRequestArrow,
  Hourglass,
  KeyRound,
  Library,
  type LucideIcon,
  MessagesSquare,
  Plug,
  ScrollText,
  ShieldCheck,
  ShieldQuestionMark,
  TriangleAlert,
  User,
  Users,
  Wallet,
  Webhook,
} from "lucide-react";
import type { ComponentType } from "react";
import type { Permission } from "@/api/types";
import { UnseenAlerts } from "@/features/alerts/Unseen";
import { WaitingCount } from "@/features/approvals/WaitingCount";
import { useMe } from "@/features/auth/me";
import { t } from "@/i18n";

/** A page that the sidebar and the palette both lead to. */
export interface Destination {
  to: string;
  label: string;
  icon: LucideIcon;
  needs?: Permission;
  /** How many things wait there. */
  Count?: ComponentType;
}

const WORK: Destination[] = [
  { to: "/", label: t("Sessions"), icon: MessagesSquare },
  { to: "/reviews", label: t("Reviews"), icon: GitPullRequestArrow },
  {
    to: "/approvals",
    label: t("Approvals"),
    icon: ShieldQuestionMark,
    needs: "work",
    Count: WaitingCount,
  },
  { to: "/automations", label: t("Automations"), icon: CalendarClock, needs: "work" },
  { to: "/library", label: t("Library"), icon: Library, needs: "work" },
  { to: "/alerts", label: t("Alerts"), icon: TriangleAlert, Count: UnseenAlerts },
  { to: "/usage", label: t("Usage"), icon: ChartColumn },
  { to: "/audit", label: t("Audit"), icon: ScrollText, needs: "audit" },
];

const SETTINGS: Destination[] = [
  { to: "/settings/repos", label: t("Repositories"), icon: FolderGit2 },
  { to: "/settings/models", label: t("Models"), icon: Cpu, needs: "administer" },
  { to: "/settings/connections", label: t("Connections"), icon: Plug, needs: "administer" },
  { to: "/settings/integrations", label: t("Integrations"), icon: Webhook, needs: "administer" },
  { to: "/settings/policy", label: t("Policy"), icon: ShieldCheck, needs: "administer" },
  { to: "/settings/budgets", label: t("Budgets and limits"), icon: Wallet },
  { to: "/settings/members", label: t("Members"), icon: User, needs: "administer" },
  { to: "/settings/teams", label: t("Teams"), icon: Users, needs: "administer" },
  { to: "/settings/sso", label: t("Single sign-on"), icon: Building2, needs: "administer" },
  { to: "/settings/retention", label: t("Retention"), icon: Hourglass, needs: "audit" },
  { to: "/settings/tokens", label: t("API tokens"), icon: KeyRound },
  { to: "/settings/account", label: t("Account"), icon: CircleUserRound },
];

export function useDestinations() {
  const { permissions } = useMe();
  const allowed = ({ needs }: Destination) => !needs || permissions.includes(needs);
  return { work: WORK.filter(allowed), settings: SETTINGS.filter(allowed) };
}
