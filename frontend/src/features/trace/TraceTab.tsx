import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ChartGantt, Cpu, MessageSquare } from "lucide-react";
import { useMemo, useRef } from "react";
import { Link } from "react-router";
import type { SessionEvent } from "@/api/types";
import { addSpend, costOf, NO_SPEND, tokenParts, tokensOf } from "@/features/conversation/spend";
import { describeCall } from "@/features/conversation/tools";
import { usePlace } from "@/features/sessions/place";
import { t } from "@/i18n";
import { EmptyState } from "@/ui/EmptyState";
import { compactNumber } from "@/ui/format";
import { Spinner } from "@/ui/Spinner";
import { duration } from "./duration";
import { type Span, spansOf } from "./spans";

const ROW_PX = 30;
const COLUMNS = clsx(
  "grid items-center gap-x-3 px-4 grid-cols-[minmax(0,1fr)_3.5rem_3rem_3.5rem]",
  "@xl:grid-cols-[minmax(0,5fr)_minmax(0,4fr)_4rem_3.5rem_4rem]",
);
const FIGURE = "text-right text-sm whitespace-nowrap tabular-nums";
const COLOURS = { run: "bg-line-strong", model: "bg-accent", tool: "bg-good-wash", rest: "" };
const TROUBLES: Partial<Record<Span["outcome"], string>> = {
  failed: t("Failed"),
  denied: t("Denied"),
  stopped: t("Stopped"),
};

export default function TraceTab({ events }: { events: SessionEvent[] }) {
  const spans = useMemo(() => spansOf(events), [events]);
  if (spans.length === 0) {
    return (
      <EmptyState icon={ChartGantt} title={t("Nothing to trace yet")}>
        {t("Once the agent runs, each model call and tool shows here with its time and cost.")}
      </EmptyState>
    );
  }
  return (
    <>
      <Totals spans={spans} />
      <Timeline spans={spans} />
    </>
  );
}

function Totals({ spans }: { spans: Span[] }) {
  const spend = spans.reduce(
    (sum, span) => (span.kind === "run" ? addSpend(sum, span.spend) : sum),
    NO_SPEND,
  );
  const timeIn = (kind: "model" | "tool") => {
    const calls = spans.filter((span) => span.kind === kind);
    return {
      colour: COLOURS[kind],
      value: duration(calls.reduce((sum, span) => sum + (span.length ?? 0), 0)),
      note: t("{count, plural, one {# call} other {# calls}}", { count: calls.length }),
    };
  };
  const totals: { name: string; value: string; note: string; colour?: string }[] = [
    { name: t("Model"), ...timeIn("model") },
    { name: t("Tools"), ...timeIn("tool") },
    {
      name: t("Tokens"),
      value: compactNumber(tokensOf(spend)),
      note: t("{amount} output", { amount: compactNumber(spend.usage.output_tokens) }),
    },
    {
      name: t("Cost"),
      value: costOf(spend) || "–",
      note: spend.cost === null ? t("No prices set") : "",
    },
  ];
  return (
    <dl className="grid shrink-0 grid-cols-4 gap-3 border-b px-4 py-3">
      {totals.map(({ name, value, note, colour }) => (
        <div key={name} className="min-w-0">
          <dt className="flex items-center gap-1.5 text-sm text-muted">
            {colour && <span className={clsx("size-2 rounded-xs", colour)} />}
            {name}
          </dt>
          <dd className="text-lg font-semibold tabular-nums">{value}</dd>
          <dd className="truncate text-sm text-faint">{note}</dd>
        </div>
      ))}
    </dl>
  );
}

function Timeline({ spans }: { spans: Span[] }) {
  const scroller = useRef<HTMLDivElement>(null);
  const { linkTo, step } = usePlace();
  const rows = useVirtualizer({
    count: spans.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 20,
  });
  return (
    <div ref={scroller} className="min-h-0 flex-1 scroll-pt-8 overflow-y-auto bg-surface">
      <div
        aria-hidden
        className={clsx(COLUMNS, "sticky top-0 z-10 h-8 border-b bg-surface text-sm text-faint")}
      >
        <span>{t("Step")}</span>
        <span className="@max-xl:hidden">{t("Within its run")}</span>
        <span className={FIGURE}>{t("Duration")}</span>
        <span className={FIGURE}>{t("Tokens")}</span>
        <span className={FIGURE}>{t("Cost")}</span>
      </div>
      <ol aria-label={t("Timeline")} className="relative" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => {
          const span = spans[index] as Span;
          return (
            <li
              key={span.seq}
              aria-posinset={index + 1}
              aria-setsize={spans.length}
              className="absolute inset-x-0"
              style={{ top: start, height: ROW_PX }}
            >
              <Link
                to={linkTo({ step: span.seq })}
                aria-current={span.seq === step || undefined}
                className={clsx(
                  COLUMNS,
                  "h-full -outline-offset-2 hover:bg-hover aria-[current]:bg-accent/8",
                  span.kind === "run" && "bg-sunken font-medium",
                  span.kind === "run" && index > 0 && "border-t",
                )}
              >
                <Cells span={span} />
              </Link>
            </li>
          );
        })}
      </ol>
    </div>
  );
}

function Cells({ span }: { span: Span }) {
  const { kind, frame, spend, outcome } = span;
  const { icon: Icon, label } =
    kind === "tool"
      ? describeCall(span.name, {})
      : { icon: kind === "run" ? MessageSquare : Cpu, label: span.name };
  const share = (milliseconds: number) =>
    `${(100 * Math.max(0, milliseconds)) / Math.max(1, frame.end - frame.start)}%`;
  const tokens = tokensOf(spend);
  const failed = outcome === "failed" || outcome === "denied";
  return (
    <>
      <span
        title={span.why ?? (span.subject || label)}
        className={clsx("flex min-w-0 items-center gap-2", kind !== "run" && "pl-3")}
      >
        <Icon aria-hidden className="size-3.5 shrink-0 text-faint" />
        <span
          className={clsx("truncate", span.subject && "shrink-0", kind === "tool" && "text-muted")}
        >
          {label}
        </span>
        {span.subject && <code className="truncate text-sm">{span.subject}</code>}
        <span className={clsx("shrink-0 text-sm", failed ? "text-bad" : "text-muted")}>
          {TROUBLES[outcome]}
        </span>
      </span>
      <span className="flex h-2 @max-xl:absolute @max-xl:inset-x-4 @max-xl:bottom-0 @max-xl:h-0.5">
        <span style={{ width: share(span.start - frame.start) }} />
        <span
          className={clsx(
            "min-w-0.75 shrink-0 rounded-xs",
            failed && kind !== "run" ? "bg-bad" : COLOURS[kind],
          )}
          style={{
            width: share(span.length ?? (outcome === "going" ? frame.end - span.start : 0)),
          }}
        />
      </span>
      <span className={FIGURE}>
        {outcome === "going" ? (
          <Spinner className="ml-auto text-faint" />
        ) : span.length === null ? (
          "–"
        ) : (
          duration(span.length)
        )}
      </span>
      <span className={FIGURE} title={tokens ? tokenParts(spend) : undefined}>
        {tokens > 0 && compactNumber(tokens)}
      </span>
      <span className={FIGURE}>{costOf(spend)}</span>
    </>
  );
}
