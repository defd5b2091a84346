import { ArrowDown, Eye, MessagesSquare } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Session } from "@/api/types";
import { useMe } from "@/features/auth/me";
import { GoOn } from "@/features/budgets/GoOn";
import { Pinned } from "@/features/conferring/Pinned";
import { isActive, useIsMine } from "@/features/sessions/api";
import { usePlace } from "@/features/sessions/place";
import { t } from "@/i18n";
import { Button, buttonClass } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Notice } from "@/ui/Notice";
import { Waiting } from "@/ui/Spinner";
import { Activity } from "./Activity";
import { Composer } from "./Composer";
import { Reply } from "./Entries";
import type { Connection } from "./eventStream";
import { History } from "./History";
import { LiveReasoning } from "./ModelNews";
import { QueuedSteers } from "./QueuedSteers";
import { TakeOver } from "./TakeOver";
import type { Transcript } from "./transcript";
import { useFollowBottom } from "./useFollowBottom";

interface ConversationProps {
  session: Session;
  transcript: Transcript;
  connection: Connection;
}

export function Conversation({ session, transcript, connection }: ConversationProps) {
  const { scroller, content, following, follow, release } = useFollowBottom();
  const { step, visit } = usePlace();
  const [leftVisit, setLeftVisit] = useState<string>();
  const sought = leftVisit === visit || !transcript.whole ? undefined : step;
  const [jumps, setJumps] = useState(0);
  const toLatest = () => {
    setLeftVisit(visit);
    setJumps(jumps + 1);
    follow();
  };
  const mine = useMe().member.id === session.member_id;
  const writable = useIsMine(session);
  const { entries, partial, partialReasoning, compacting, queued } = transcript;
  const asked = entries.findLast(({ kind }) => ["approval", "question", "prompt"].includes(kind));
  const asking =
    asked?.kind === "approval" ? !asked.decided : asked?.kind === "question" && !asked.closed;

  return (
    <section aria-label={t("Conversation")} className="flex h-full flex-col">
      <div
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
        tabIndex={0}
        className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
      >
        <div ref={content} className="mx-auto flex min-h-full max-w-3xl flex-col px-4 pt-2 pb-4">
          {entries.length > 0 ? (
            <History
              key={entries.findLast(({ kind }) => kind === "rewound")?.seq}
              jumps={jumps}
              entries={entries}
              whole={transcript.whole}
              step={sought}
              visit={visit}
              scroller={scroller}
              onLeaveBottom={release}
            >
              {partialReasoning && !partial && <LiveReasoning text={partialReasoning} />}
              {partial && <Reply text={partial} scripted={session.scripted} />}
              {isActive(session) && !asking && (
                <Activity session={session} compacting={compacting} latest={entries.at(-1)} />
              )}
            </History>
          ) : (
            connection !== "refused" && <Beginning session={session} />
          )}
        </div>
      </div>
      <div className="group relative mx-auto flex w-full max-w-3xl flex-col gap-2 px-3 pb-3">
        {!following && (
          <span className="absolute -top-10 self-center rounded-md bg-raised shadow-float group-has-[[role=listbox]]:hidden">
            <Button size="sm" icon={ArrowDown} onClick={toLatest}>
              {t("Jump to latest")}
            </Button>
          </span>
        )}
        {connection === "refused" && <Closed changeId={session.change_id} />}
        {connection === "crowded" && (
          <Notice tone="warn" title={t("Live updates are paused")}>
            {t(
              "This tenant has too many live streams open. Close some tabs, and this page will catch up.",
            )}
          </Notice>
        )}
        {entries.length > 0 && (
          <QueuedSteers session={session} steers={queued} writable={writable} />
        )}
        {writable && session.last_run?.error?.code === "history_revoked" && (
          <TakeOver session={session} />
        )}
        <Pinned session={session} entries={entries} writable={writable} />
        {writable && <GoOn session={session} />}
        {writable ? (
          <Composer session={session} onSent={toLatest} />
        ) : (
          <p className="flex items-center gap-2 rounded-lg border bg-sunken px-3 py-2.5 text-muted">
            <Eye aria-hidden className="size-4 shrink-0" />
            {mine
              ? t("Read-only: your role cannot run agents.")
              : t("Read-only: only {member} can prompt or steer this session.", {
                  member: session.member_name,
                })}
          </p>
        )}
      </div>
    </section>
  );
}

function Closed({ changeId }: { changeId: string }) {
  const change = (
    <Link to={`/changes/${changeId}`} className={buttonClass({ size: "sm" })}>
      {t("Review its change")}
    </Link>
  );
  return (
    <Notice tone="bad" title={t("This conversation is closed to you")} action={change}>
      {t("Your access to it has changed. Reload the page to see why.")}
    </Notice>
  );
}

function Beginning({ session }: { session: Session }) {
  if (session.status === "queued") return <Waiting>{t("Waiting for a worker…")}</Waiting>;
  if (session.last_run) return <Waiting>{t("Loading the conversation…")}</Waiting>;
  return (
    <EmptyState icon={MessagesSquare} title={t("Nothing has been asked yet")}>
      {t("Say what should change. The agent reads the code, stages its edits and runs the tests.")}
    </EmptyState>
  );
}
