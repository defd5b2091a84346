import { FolderGit2, GitBranch, User } from "lucide-react";
import type { Session } from "@/api/types";
import { useMe } from "@/features/auth/me";
import { ContextMeter } from "@/features/conversation/ContextMeter";
import type { Connection } from "@/features/conversation/eventStream";
import { SpendSummary } from "@/features/conversation/SpendSummary";
import type { Spend } from "@/features/conversation/spend";
import type { Fill } from "@/features/conversation/transcript";
import { t } from "@/i18n";
import { Badge, ScriptedBadge } from "@/ui/Badge";
import { Spinner } from "@/ui/Spinner";
import { useIsMine } from "./api";
import { SessionMenu } from "./SessionMenu";
import { Share } from "./Share";
import { SessionStatusIcon, titleOf } from "./status";
import { TriggerFact } from "./TriggerFact";

interface SessionHeaderProps {
  session: Session;
  spent: Spend;
  fill: Fill | null;
  connection: Connection;
}

const FACT = "flex min-w-0 items-center gap-1.5 [&>svg]:size-3.5 [&>svg]:shrink-0";

export function SessionHeader({ session, spent, fill, connection }: SessionHeaderProps) {
  const mine = useMe().member.id === session.member_id;
  const canShare = useIsMine(session);
  return (
    <header className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-4 gap-y-1 border-b px-4 py-2">
      <div className="flex min-w-0 flex-1 items-center gap-2">
        <SessionStatusIcon session={session} />
        <h1 className="truncate text-md font-semibold">{titleOf(session)}</h1>
        {session.scripted && <ScriptedBadge />}
        {session.mode === "plan" && <Badge>{t("Plan only")}</Badge>}
        {session.profile_name && <Badge tone="quiet">{session.profile_name}</Badge>}
        {session.forked_from_id && <Badge>{t("Fork")}</Badge>}
        {session.archived && <Badge>{t("Archived")}</Badge>}
        <span role="status" className="flex">
          {connection === "reconnecting" && (
            <Badge
              tone="warn"
              title={t("The run goes on without you, and nothing will be missed.")}
            >
              <Spinner />
              {t("Reconnecting…")}
            </Badge>
          )}
        </span>
      </div>
      <div className="flex min-w-0 items-center gap-x-4 text-sm text-muted max-md:order-last max-md:w-full max-md:flex-wrap">
        {!mine && (
          <span className={FACT}>
            <User aria-hidden />
            <span className="truncate">{session.member_name}</span>
          </span>
        )}
        {session.trigger && <TriggerFact trigger={session.trigger} className={FACT} />}
        <span className={FACT}>
          <FolderGit2 aria-hidden />
          <span className="max-w-48 truncate">{session.repo_name}</span>
        </span>
        <span className={FACT}>
          <GitBranch aria-hidden />
          <span className="max-w-48 truncate">{session.branch}</span>
        </span>
        <ContextMeter session={session} fill={fill} />
        <SpendSummary spend={spent} />
      </div>
      <div className="flex items-center gap-1">
        {canShare && <Share session={session} />}
        <SessionMenu session={session} label={t("Session actions")} />
      </div>
    </header>
  );
}
