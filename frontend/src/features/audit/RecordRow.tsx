import { BookOpenText, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import type { AuditRecord } from "@/api/types";
import { language, t } from "@/i18n";
import { Badge, ScriptedBadge, type Tone } from "@/ui/Badge";
import { buttonClass } from "@/ui/Button";
import { CodeBlock } from "@/ui/CodeBlock";
import { shortHash } from "@/ui/format";
import { useActorName } from "./api";
import { summarise } from "./summary";

export const clock = new Intl.DateTimeFormat(language, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

const HAS_STORY = ["change:commit", "change:revert", "change:receipt", "receipt:push"];

function toneOf(type: string): Tone {
  if (/:deny$|:block$|fail/.test(type)) return "bad";
  if (type === "change:commit" || type === "change:revert") return "good";
  return type.startsWith("agent.") ? "accent" : "neutral";
}

/** `brief` leaves out the hash, for a list that shares its width. */
export function RecordRow({ record, brief }: { record: AuditRecord; brief?: boolean }) {
  const actor = useActorName()(record.actor);
  const [open, setOpen] = useState(false);
  return (
    <li className="relative">
      <details className="group" onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary className="flex h-9 items-center gap-3 pr-10 pl-3 -outline-offset-2 hover:bg-hover">
          <ChevronRight
            aria-hidden
            className="size-3.5 shrink-0 text-faint transition group-open:rotate-90"
          />
          <span className="min-w-6 text-right text-sm text-faint tabular-nums">{record.seq}</span>
          <span className="flex shrink-0 sm:w-32">
            <Badge tone={toneOf(record.type)}>{record.type}</Badge>
          </span>
          <span className="flex min-w-0 flex-1 items-center gap-2">
            <span className="truncate">{summarise(record)}</span>
            {record.detail?.scripted === true && <ScriptedBadge quiet />}
            {!record.detail && <Badge tone="quiet">{t("Erased")}</Badge>}
          </span>
          <span className="w-24 truncate text-muted max-md:hidden">{actor}</span>
          <time dateTime={record.time} className="text-sm text-faint tabular-nums max-sm:hidden">
            {clock.format(new Date(record.time))}
          </time>
          {!brief && (
            <code className="text-sm text-faint max-xl:hidden">{shortHash(record.hash)}</code>
          )}
        </summary>
        {open && <RecordDetail record={record} />}
      </details>
      {record.run_id && (
        <Link
          to={`/audit?story=${record.run_id}`}
          aria-label={t("Open the story of this run")}
          title={t("Open the story of this run")}
          className={`${buttonClass({ variant: "ghost", size: "sm" }, true)} absolute top-1.25 right-1.5`}
        >
          <BookOpenText aria-hidden className="size-3.5" />
        </Link>
      )}
    </li>
  );
}

export function RecordDetail({ record }: { record: AuditRecord }) {
  const actor = useActorName()(record.actor);
  const commit = record.detail?.commit;
  return (
    <div className="flex flex-col gap-3 border-t px-4 py-3 sm:pl-9.5">
      <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1 text-sm">
        <Fact name={t("Time")}>{record.time}</Fact>
        <Fact name={t("Actor")}>
          {actor === record.actor ? actor : `${actor} (${record.actor})`}
        </Fact>
        {record.run_id && (
          <Fact name={t("Run")}>
            <Link
              to={`/audit?run=${record.run_id}`}
              className="link"
              title={t("Show only this run")}
            >
              {record.run_id}
            </Link>
          </Fact>
        )}
        {typeof commit === "string" && HAS_STORY.includes(record.type) && (
          <Fact name={t("Commit")}>
            <Link to={`/commits/${commit}`} className="link">
              {commit}
            </Link>
          </Fact>
        )}
        <Fact name={t("Hash")}>{record.hash}</Fact>
        <Fact name={t("Previous hash")}>{record.prev_hash}</Fact>
      </dl>
      {record.detail ? (
        <CodeBlock label={t("Detail")}>{JSON.stringify(record.detail, null, 2)}</CodeBlock>
      ) : (
        <p className="text-muted">{t("Its detail was erased, and a later record says so.")}</p>
      )}
    </div>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt className="text-faint">{name}</dt>
      <dd className="font-mono wrap-anywhere">{children}</dd>
    </>
  );
}
