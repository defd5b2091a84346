import { useInfiniteQuery } from "@tanstack/react-query";
import { Archive, MessagesSquare, SearchX } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Session } from "@/api/types";
import { useCan } from "@/features/auth/me";
import { t } from "@/i18n";
import { Badge, ScriptedBadge } from "@/ui/Badge";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { List, Section } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { Segmented } from "@/ui/Segmented";
import { TimeAgo } from "@/ui/TimeAgo";
import { useDebounced } from "@/ui/useDebounced";
import { type Scope, sessionsQuery } from "./api";
import { SessionMenu } from "./SessionMenu";
import { SessionStatusIcon, titleOf } from "./status";

const SCOPES: { value: Scope; label: string }[] = [
  { value: "mine", label: t("Mine") },
  { value: "all", label: t("Everyone's") },
];

const SHELVES = [
  { value: "current", label: t("Current") },
  { value: "archived", label: t("Archived") },
] as const;

export function SessionList({ hideWhenEmpty }: { hideWhenEmpty?: boolean }) {
  const canAudit = useCan("audit");
  const canWork = useCan("work");
  const [scope, setScope] = useState<Scope>(canAudit && !canWork ? "all" : "mine");
  const [shelf, setShelf] = useState<"current" | "archived">("current");
  const [typed, setTyped] = useState("");
  const q = useDebounced(typed.trim()) || undefined;
  const archived = shelf === "archived" || undefined;
  const query = useInfiniteQuery(sessionsQuery(scope, { q, archived }));
  // Once it has shown a session it stays, or archiving the last would hide the way back.
  const [hidden, setHidden] = useState(hideWhenEmpty && scope === "mine");
  if (hidden && query.data?.length) setHidden(false);
  if (hidden) return null;

  const empty = q ? (
    <EmptyState icon={SearchX} title={t("No session matches")}>
      {t("Each word must be in a title, a prompt, a steer or a reply. Try fewer words.")}
    </EmptyState>
  ) : archived ? (
    <EmptyState icon={Archive} title={t("The archive is empty")}>
      {t("Archive a session from its menu to put it out of the way.")}
    </EmptyState>
  ) : (
    <EmptyState icon={MessagesSquare} title={t("No sessions yet")}>
      {canWork
        ? t("Write a prompt above to start the first one.")
        : t("Sessions that you may open will be listed here.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("Recent sessions")}
      action={
        canAudit &&
        canWork && (
          <Segmented label={t("Whose")} value={scope} choices={SCOPES} onChange={setScope} />
        )
      }
    >
      <div className="flex items-center gap-3">
        <SearchBox
          label={t("Search sessions")}
          value={typed}
          busy={query.isPlaceholderData}
          onChange={setTyped}
        />
        <Segmented label={t("Show")} value={shelf} choices={SHELVES} onChange={setShelf} />
      </div>
      <Loaded query={query}>
        {(sessions) => (
          <List empty={empty}>
            {sessions.map((session) => (
              <SessionRow key={session.id} session={session} showMember={scope === "all"} />
            ))}
          </List>
        )}
      </Loaded>
      <LoadMore query={query}>{t("Show older sessions")}</LoadMore>
    </Section>
  );
}

function SessionRow({ session, showMember }: { session: Session; showMember: boolean }) {
  const facts = [session.trigger?.label, session.repo_name, session.branch, session.model_name];
  if (showMember) facts.unshift(session.member_name);
  return (
    <li className="flex items-center pr-2 hover:bg-hover">
      <Link
        to={`/sessions/${session.id}`}
        className="flex min-w-0 flex-1 items-center gap-3 py-2.5 pr-2 pl-4 -outline-offset-2"
      >
        <SessionStatusIcon session={session} />
        <span className="min-w-0 flex-1">
          <span className="flex items-center gap-2">
            <span className="truncate font-medium">{titleOf(session)}</span>
            {session.scripted && <ScriptedBadge />}
            {session.forked_from_id && <Badge>{t("Fork")}</Badge>}
            {session.shared && <Badge>{t("Shared")}</Badge>}
            {session.archived && <Badge>{t("Archived")}</Badge>}
          </span>
          <span className="block truncate text-sm text-faint">
            {facts.filter(Boolean).join(" · ")}
          </span>
        </span>
        <TimeAgo time={session.updated_at} className="shrink-0 text-sm text-faint" />
      </Link>
      <SessionMenu
        session={session}
        label={t("Actions for {title}", { title: titleOf(session) })}
      />
    </li>
  );
}
