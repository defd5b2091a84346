import { ArrowRightLeft, Brain, FoldVertical, RefreshCw, TriangleAlert } from "lucide-react";
import type { Schemas } from "@/api/types";
import { t, translateProblem } from "@/i18n";
import { compactNumber } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import { Aside } from "./Aside";
import { Fold } from "./Fold";
import type { EntryOf } from "./transcript";

const LIVE_REASONING = 600; // characters, which fill its three lines

export function Reasoning({ text }: { text: string }) {
  return (
    <Fold icon={Brain} label={t("Reasoning")}>
      <div className="border-l-2 pl-3 text-muted">
        <Markdown text={text} />
      </div>
    </Fold>
  );
}

/** Shows only its last lines, so that a long thought does not push the conversation away. */
export function LiveReasoning({ text }: { text: string }) {
  return (
    <div
      aria-hidden
      className="mt-2 flex max-h-[3lh] flex-col justify-end overflow-hidden border-l-2 pl-3 text-faint"
    >
      <p className="wrap-anywhere">{text.slice(-LIVE_REASONING)}</p>
    </div>
  );
}

function Cause(failure: Schemas["Failure"]) {
  return <span className="block text-sm text-faint">{translateProblem(failure)}</span>;
}

export function Retry({ retry }: EntryOf<"retry">) {
  const values = { model: retry.model_name, seconds: Math.ceil(retry.wait_seconds) };
  return (
    <Aside icon={RefreshCw} tint="text-warn">
      {retry.wait_seconds > 0
        ? t("{model} failed, and is tried again after {seconds} s.", values)
        : t("{model} failed, and is tried with another key.", values)}
      <Cause {...retry} />
    </Aside>
  );
}

export function Switch({ change }: EntryOf<"switch">) {
  const { old_model_name: left, model_name: model, cause, error } = change;
  const values = { left, model };
  const words = {
    chosen: t("Changed from {left} to {model}.", values),
    failed: t("{left} failed, so the run goes on with {model}.", values),
    resting: t("{left} rests after failing, so the run goes on with {model}.", values),
    recovered: t("Back to {model}, whose rest is over.", values),
    removed: t("{left} was removed or barred, so the run goes on with {model}.", values),
  }[cause];
  return (
    <Aside icon={ArrowRightLeft} tint={cause === "chosen" ? "text-accent-ink" : "text-warn"}>
      {words}
      {error && <Cause {...error} />}
    </Aside>
  );
}

export function Warning({ warning }: EntryOf<"warning">) {
  return (
    <Aside icon={TriangleAlert} tint="text-warn">
      {translateProblem(warning)}
    </Aside>
  );
}

export function Compaction({ compacted }: EntryOf<"compaction">) {
  const label = t("Compacted from {before} to {after} tokens", {
    before: compactNumber(compacted.tokens_before),
    after: compactNumber(compacted.context.tokens),
  });
  const why = {
    full: t("The context window was nearly full."),
    overflow: t("The model found the conversation too long."),
    requested: t("This was asked for."),
  }[compacted.cause];
  return (
    <Fold icon={FoldVertical} label={label}>
      <p className="text-muted">
        {why}{" "}
        {t("The model now gets this recap and its last steps. Everything stays on this page.")}
      </p>
      <p className="max-h-96 overflow-y-auto rounded-md border bg-sunken p-3 text-sm whitespace-pre-wrap wrap-anywhere">
        {compacted.recap}
      </p>
    </Fold>
  );
}
