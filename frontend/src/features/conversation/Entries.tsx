import clsx from "clsx";
import {
  BookText,
  CircleCheck,
  CircleStop,
  CornerDownRight,
  FileText,
  GitCommitHorizontal,
  GitMerge,
  type LucideIcon,
  MessageSquareReply,
  StepForward,
  Undo2,
} from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "react-router";
import { ApprovalEntry } from "@/features/approvals/ApprovalEntry";
import { Attached } from "@/features/attachments/Attached";
import { useCan } from "@/features/auth/me";
import { PlanEntry } from "@/features/conferring/Plan";
import { QuestionEntry } from "@/features/conferring/Question";
import { Forked, Rewound } from "@/features/forks/Turnings";
import { GoalRound, GoalSet } from "@/features/goals/GoalEntries";
import { LessonEntry } from "@/features/memory/Lesson";
import { usePlace } from "@/features/sessions/place";
import { SubagentEntry } from "@/features/subagents/SubagentEntry";
import { rich, t, translateProblem } from "@/i18n";
import { ScriptedBadge } from "@/ui/Badge";
import { shortHash } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import { Notice } from "@/ui/Notice";
import { Aside } from "./Aside";
import { Fold } from "./Fold";
import { Compaction, Reasoning, Retry, Switch, Warning } from "./ModelNews";
import { describeResumption } from "./resumption";
import { SpendSummary } from "./SpendSummary";
import { ToolCall } from "./ToolCall";
import type { Entry, EntryOf } from "./transcript";

export const EntryView = memo(function EntryView({ entry }: { entry: Entry }): ReactNode {
  switch (entry.kind) {
    case "prompt":
      return (
        <article aria-label={t("Prompt")} className={clsx(BUBBLE, "bg-hover")}>
          <p>{entry.text}</p>
          {entry.focus.length > 0 && <Focus paths={entry.focus} />}
          <Attached files={entry.attachments} />
        </article>
      );
    case "steer":
      return <Steer {...entry} />;
    case "message":
      return <Answer {...entry} />;
    case "tool":
      return <ToolCall {...entry} />;
    case "context":
      return (
        <Aside icon={BookText}>{t("Follows {files}", { files: entry.files.join(", ") })}</Aside>
      );
    case "approval":
      return <ApprovalEntry {...entry} />;
    case "plan":
      return <PlanEntry plan={entry.plan} />;
    case "approved":
      return (
        <Aside icon={CircleCheck} tint="text-good">
          {entry.edited ? t("The plan was edited and approved") : t("The plan was approved")}
        </Aside>
      );
    case "question":
      return <QuestionEntry {...entry} />;
    case "subagent":
      return <SubagentEntry {...entry} View={EntryView} />;
    case "goal":
      return <GoalSet {...entry} />;
    case "round":
      return <GoalRound {...entry} />;
    case "note":
      return <Note {...entry} />;
    case "lesson":
      return <LessonEntry {...entry} />;
    case "retry":
      return <Retry {...entry} />;
    case "switch":
      return <Switch {...entry} />;
    case "warning":
      return <Warning {...entry} />;
    case "compaction":
      return <Compaction {...entry} />;
    case "resumed":
      return <Aside icon={StepForward}>{describeResumption(entry.cause)}</Aside>;
    case "change":
      return <ChangeNews {...entry} />;
    case "rewound":
      return <Rewound {...entry} View={EntryView} />;
    case "forked":
      return <Forked {...entry} />;
    case "end":
      return <RunEnd {...entry} />;
  }
});

const BUBBLE = "my-2 rounded-lg px-3 py-2 text-md whitespace-pre-wrap wrap-anywhere";

function Answer({ message: { reasoning, text, scripted } }: EntryOf<"message">) {
  return (
    <>
      {reasoning.trim() && <Reasoning text={reasoning} />}
      {text.trim() && <Reply text={text} scripted={scripted} />}
    </>
  );
}

export function Reply({ text, scripted }: { text: string; scripted: boolean }) {
  return (
    <article aria-label={t("Agent")} className="mt-2.5 mb-1 flow-root">
      {scripted && (
        <span className="float-right mt-px ml-3 flex">
          <ScriptedBadge quiet />
        </span>
      )}
      <Markdown text={text} />
    </article>
  );
}

function Steer({ steer }: EntryOf<"steer">) {
  return (
    <article aria-label={t("Steer")} className={clsx(BUBBLE, "bg-accent/8")}>
      <p className="mb-0.5 flex items-center gap-1.5 text-sm font-medium text-accent-ink">
        <CornerDownRight aria-hidden className="size-3.5" />
        {steer.when === "now" ? t("Interrupted") : t("Steered")}
      </p>
      <p>{steer.message}</p>
      {steer.focus.length > 0 && <Focus paths={steer.focus} />}
      <Attached files={steer.attachments} />
    </article>
  );
}

function Focus({ paths }: { paths: string[] }) {
  const { linkTo } = usePlace();
  return (
    <p className="mt-1.5 flex flex-wrap gap-1">
      {[...new Set(paths)].map((path) => (
        <Link
          key={path}
          to={linkTo({ tab: "files", path })}
          className="flex h-6 min-w-0 items-center gap-1 rounded-md border bg-surface px-1.5 font-mono text-sm text-muted hover:text-ink"
        >
          <FileText aria-hidden className="size-3 shrink-0" />
          <span className="truncate">{path}</span>
        </Link>
      ))}
    </p>
  );
}

function Note({ note }: EntryOf<"note">) {
  const label = {
    review: t("Passed the review to the agent"),
    mode: t("Told the agent of the change of mode"),
    nudge: t("Nudged the agent"),
    jobs: t("Told the agent that its jobs have ended"),
  }[note.kind];
  return (
    <Fold icon={MessageSquareReply} label={label}>
      <p className="whitespace-pre-wrap text-muted wrap-anywhere">{note.text}</p>
    </Fold>
  );
}

function ChangeNews({ change }: EntryOf<"change">) {
  const code = (text: string) => <code className="text-sm text-ink">{text}</code>;
  const values = {
    actor: change.actor_name,
    commit: code(shortHash(change.commit ?? "")),
    branch: code(change.branch ?? ""),
  };
  const tell = (icon: LucideIcon, news: ReactNode) => (
    <Aside icon={icon} tint="text-accent-ink">
      {news}
    </Aside>
  );
  switch (change.action) {
    case "reviewed":
      return tell(MessageSquareReply, rich("{actor} sent review comments", values));
    case "updated":
      return tell(GitMerge, rich("{actor} moved the change onto the branch's new tip", values));
    case "committed":
      return tell(GitCommitHorizontal, rich("{actor} committed {commit} on {branch}", values));
    case "reverted":
      return tell(Undo2, rich("{actor} reverted with {commit} on {branch}", values));
    default:
      return null;
  }
}

function RunEnd({ end, spent, runId }: EntryOf<"end">) {
  const canAudit = useCan("audit");
  return (
    <div className="my-2 flex flex-col gap-2">
      {end.status === "failed" && (
        <Notice tone="bad" title={t("The run failed")}>
          <p>{end.error && translateProblem(end.error)}</p>
          <p className="mt-1 text-sm text-faint">
            {end.error?.code.startsWith("model_")
              ? t("Its staged work is kept. Prompt again to go on.")
              : t("Its staged work is kept.")}
          </p>
        </Notice>
      )}
      <p className="flex items-center gap-3 text-sm text-faint">
        {end.status !== "failed" && (
          <span className="flex items-center gap-2 font-medium text-muted">
            {end.status === "succeeded" ? (
              <CircleCheck aria-hidden className="size-3.5 text-good" />
            ) : (
              <CircleStop aria-hidden className="size-3.5" />
            )}
            {end.status === "succeeded" ? t("Run finished") : t("Run stopped")}
          </span>
        )}
        <SpendSummary spend={spent} />
        <span className="h-px flex-1 bg-line" />
        {canAudit && (
          <Link to={`/audit?run=${runId}`} className="hover:text-ink hover:underline">
            {t("View the record")}
          </Link>
        )}
      </p>
    </div>
  );
}
