import { CornerDownRight } from "lucide-react";
import { Link } from "react-router";
import { useCan } from "@/features/auth/me";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { dateTime } from "@/ui/format";
import { List } from "@/ui/Page";
import type { Provenance } from "./api";

const WITHHELD = {
  private: t("Its prompt is private. Its member can share the session with you."),
  erased: t("Its prompt was erased. The record still proves that there was one."),
};

export function Runs({ runs, reverts }: Pick<Provenance, "runs" | "reverts">) {
  const none = reverts
    ? t("No agent ran: this commit undoes an earlier one.")
    : t("No agent ran: a member staged these edits.");
  return (
    <List empty={<p className="px-4 py-3 text-muted">{none}</p>}>
      {runs.map((run) => (
        <Run key={run.id} run={run} />
      ))}
    </List>
  );
}

function Run({ run }: { run: Provenance["runs"][number] }) {
  const audits = useCan("audit");
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      {run.withheld ? (
        <p className="text-muted">{WITHHELD[run.withheld]}</p>
      ) : (
        <p className="text-md whitespace-pre-wrap wrap-anywhere">{run.prompt}</p>
      )}
      {run.steers.map((steer, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a steer may come twice, and the list is fixed
        <p key={index} className="flex gap-2 whitespace-pre-wrap wrap-anywhere">
          <CornerDownRight
            role="img"
            aria-label={t("Steer")}
            className="mt-0.75 size-3.5 shrink-0 text-accent-ink"
          />
          {steer}
        </p>
      ))}
      <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-sm text-faint">
        {run.edited && <Badge tone="accent">{t("Edited this file")}</Badge>}
        {run.time && <time dateTime={run.time}>{dateTime(new Date(run.time))}</time>}
        <code className="wrap-anywhere">{run.id}</code>
        {run.session_id && (
          <Link to={`/sessions/${run.session_id}`} className="link">
            {t("Its session")}
          </Link>
        )}
        {audits && (
          <Link to={`/audit?story=${run.id}`} className="link">
            {t("The story of this run")}
          </Link>
        )}
      </p>
    </li>
  );
}
