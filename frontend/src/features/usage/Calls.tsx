import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { language, t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { dateTime, dollars } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { Notice } from "@/ui/Notice";
import { Section } from "@/ui/Page";
import { Segmented } from "@/ui/Segmented";
import { type CALL_FILTERS, callsQuery, type ModelCall, type UsageFilter } from "./api";
import { nameOf } from "./subjects";
import { FIGURE, Table } from "./Table";
import { TOKEN_NAMES, TOKENS } from "./tokens";

const PURPOSES = {
  step: t("Step"),
  summary: t("Summary"),
  embedding: t("Embedding"),
  test: t("Connection test"),
};

const CHOICES = [
  { value: "all", label: t("All") },
  { value: "failed", label: t("Failed") },
  { value: "aborted", label: t("Aborted") },
  { value: "estimated", label: t("Estimated") },
] as const;

export function Calls({ filter }: { filter: UsageFilter }) {
  const [which, setWhich] = useState<keyof typeof CALL_FILTERS>("all");
  const query = useInfiniteQuery(callsQuery(filter, which));
  return (
    <Section
      title={t("Calls")}
      action={
        <Segmented label={t("Which calls")} value={which} choices={CHOICES} onChange={setWhich} />
      }
    >
      <Loaded query={query}>
        {(calls) =>
          calls.length === 0 ? (
            <Notice>{t("There were no such calls in these days.")}</Notice>
          ) : (
            <Table
              label={t("The latest calls")}
              words={[t("Time"), t("Member"), t("Model"), t("Call")]}
              figures={[...Object.values(TOKEN_NAMES), t("Cost")]}
            >
              {calls.map((call, place) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: a call has no id, and its row no state
                <Call key={place} call={call} />
              ))}
            </Table>
          )
        }
      </Loaded>
      <LoadMore query={query}>{t("Show older calls")}</LoadMore>
    </Section>
  );
}

function Call({ call }: { call: ModelCall }) {
  const priceOf = (kind: string) => {
    const price = call.prices?.[kind.replace("_tokens", "")] ?? call.prices?.input;
    return price && t("At {price} a million", { price: `$${price}` });
  };
  return (
    <tr>
      <td className="text-muted tabular-nums">{dateTime(new Date(call.time))}</td>
      <td className="max-w-36 truncate">{nameOf("member", call)}</td>
      <td className="max-w-44 truncate" title={call.model}>
        {nameOf("model", call)}
      </td>
      <td>
        <span className="flex items-center gap-1.5">
          {call.session_id ? (
            <Link to={`/sessions/${call.session_id}`} className="text-accent-ink hover:underline">
              {PURPOSES[call.purpose]}
            </Link>
          ) : (
            PURPOSES[call.purpose]
          )}
          {call.outcome !== "answered" && (
            <Badge
              tone={call.outcome === "failed" ? "bad" : "neutral"}
              title={call.error_code ?? ""}
            >
              {call.outcome === "failed" ? t("Failed") : t("Aborted")}
            </Badge>
          )}
          {call.estimated && (
            <Badge tone="warn" title={t("The endpoint did not report all of these counts.")}>
              {t("Estimated")}
            </Badge>
          )}
        </span>
      </td>
      {TOKENS.map((kind) => (
        <td key={kind} className={FIGURE} title={priceOf(kind)}>
          {call[kind].toLocaleString(language)}
        </td>
      ))}
      <td className={FIGURE} title={call.cost ? `$${call.cost}` : undefined}>
        {call.cost === null ? <Badge>{t("No price")}</Badge> : dollars(Number(call.cost))}
      </td>
    </tr>
  );
}
