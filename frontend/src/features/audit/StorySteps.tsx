import {
  Check,
  CircleStop,
  CornerDownRight,
  Eraser,
  FoldVertical,
  GitCommitHorizontal,
  type LucideIcon,
  ShieldBan,
  ShieldCheck,
  StepForward,
  TriangleAlert,
  Undo2,
  X,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AuditRecord } from "@/api/types";
import { describeCall } from "@/features/conversation/tools";
import { rich, t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { joinList, shortHash } from "@/ui/format";
import { List } from "@/ui/Page";
import { useActorName } from "./api";
import { clock, RecordDetail } from "./RecordRow";
import { outcome, summarise, withResults } from "./summary";

interface ListProps {
  records: AuditRecord[];
  empty: ReactNode;
}

const text = (value: unknown) => (typeof value === "string" ? value : "");

export function Steps({ records, empty }: ListProps) {
  return (
    <List empty={empty}>
      {withResults(records).map(([record, result]) => (
        <Step key={record.seq} record={record} result={result} />
      ))}
    </List>
  );
}

function Step({ record, result }: { record: AuditRecord; result?: AuditRecord }) {
  const { type, tool, detail } = record;
  if (!detail) return <Erased records={result ? [record, result] : [record]} />;
  if (type === "agent.steer") {
    return (
      <Line
        records={[record]}
        icon={CornerDownRight}
        badge={<Badge tone="accent">{t("Steer")}</Badge>}
      >
        <span className="font-medium whitespace-pre-wrap">{text(detail.message)}</span>
      </Line>
    );
  }
  if (type === "agent.stop")
    return (
      <Line signed records={[record]} icon={CircleStop}>
        {t("Stopped the run")}
      </Line>
    );
  if (type === "agent.resume")
    return (
      <Line records={[record]} icon={StepForward}>
        {summarise(record)}
      </Line>
    );
  if (type === "agent.compact")
    return (
      <Line records={[record]} icon={FoldVertical}>
        {t("The conversation was compacted")}
      </Line>
    );
  if (type === "approval:decide")
    return (
      <Line records={[record]} icon={detail.decision === "approved" ? ShieldCheck : ShieldBan}>
        {summarise(record)}
        <span className="block text-sm text-faint">{text(detail.comment)}</span>
      </Line>
    );
  if (type.startsWith("agent."))
    return (
      <Line records={[record]} icon={CornerDownRight} badge={<Badge tone="accent">{type}</Badge>}>
        {summarise(record)}
      </Line>
    );
  if (!tool) {
    return (
      <Line records={[record]} icon={TriangleAlert}>
        {t("A model call did not finish")}
        <span className="block text-sm text-faint">{text(detail.reason)}</span>
      </Line>
    );
  }
  const { icon, label, subject } = describeCall(tool, detail.args);
  const ending = result?.detail ?? detail;
  const badge =
    type === "tool:deny" ? (
      <Badge tone="bad">{t("Denied")}</Badge>
    ) : (
      outcome(ending) && (
        <Badge tone={ending.ok === false || ending.exit_code ? "warn" : "neutral"}>
          {outcome(ending)}
        </Badge>
      )
    );
  return (
    <Line records={result ? [record, result] : [record]} icon={icon} badge={badge}>
      <span className="mr-1 text-muted">{label}</span> <code className="text-sm">{subject}</code>
    </Line>
  );
}

export function Signings({ records, empty }: ListProps) {
  return (
    <List empty={empty}>
      {records.map((record) => (
        <Signing key={record.seq} record={record} />
      ))}
    </List>
  );
}

function Signing({ record }: { record: AuditRecord }) {
  const { type, detail } = record;
  if (!detail) return <Erased records={[record]} />;
  if (type === "change:decide") {
    const paths = new Set((detail.hunks as { path: string }[]).map(({ path }) => path));
    const icon =
      detail.decision === "accepted" ? Check : detail.decision === "rejected" ? X : Undo2;
    return (
      <Line signed records={[record]} icon={icon}>
        <span className="mr-1">{summarise(record)}</span>{" "}
        <code className="text-sm text-faint">{joinList([...paths])}</code>
        <span className="block whitespace-pre-wrap text-muted">{text(detail.comment)}</span>
      </Line>
    );
  }
  const values = {
    commit: <code className="text-sm">{shortHash(text(detail.commit))}</code>,
    branch: <code className="text-sm">{text(detail.branch)}</code>,
  };
  const commit = type === "change:commit";
  return (
    <Line signed records={[record]} icon={commit ? GitCommitHorizontal : Undo2}>
      <span className="font-medium">
        {commit
          ? rich("Committed {commit} to {branch}", values)
          : rich("Reverted by {commit} on {branch}", values)}
      </span>
      <span className="block text-muted">{text(detail.message).split("\n")[0]}</span>
    </Line>
  );
}

function Erased({ records }: Pick<LineProps, "records">) {
  const [{ type, tool }] = records;
  return (
    <Line signed records={records} icon={Eraser} badge={<Badge tone="quiet">{t("Erased")}</Badge>}>
      <code className="text-sm">{tool ?? type}</code>
    </Line>
  );
}

interface LineProps {
  records: [AuditRecord, ...AuditRecord[]];
  icon: LucideIcon;
  badge?: ReactNode;
  /** Names who did it, where that may not be the run's own member. */
  signed?: boolean;
  children: ReactNode;
}

/** Opens to the records that it was told from. */
function Line({ records, icon: Icon, badge, signed, children }: LineProps) {
  const [open, setOpen] = useState(false);
  const nameOf = useActorName();
  const [{ actor, time }] = records;
  return (
    <li>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary className="flex items-start gap-2.5 px-4 py-2 -outline-offset-2 hover:bg-hover">
          <Icon aria-hidden className="mt-0.75 size-3.5 shrink-0 text-faint" />
          <span className="min-w-0 flex-1 wrap-anywhere">{children}</span>
          {badge}
          {signed && <span className="max-w-28 truncate text-muted">{nameOf(actor)}</span>}
          <time dateTime={time} className="mt-px text-sm text-faint tabular-nums max-sm:hidden">
            {clock.format(new Date(time))}
          </time>
        </summary>
        {open && records.map((record) => <RecordDetail key={record.seq} record={record} />)}
      </details>
    </li>
  );
}
