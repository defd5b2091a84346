import clsx from "clsx";
import { type LucideIcon, ShieldAlert, ShieldCheck, ShieldQuestionMark } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { rich, t, translateProblem } from "@/i18n";
import { CopyButton } from "@/ui/CopyButton";
import { Notice } from "@/ui/Notice";
import { CARD } from "@/ui/Page";
import { Progress } from "@/ui/Progress";
import { TimeAgo } from "@/ui/TimeAgo";
import type { Status, Verification } from "./api";

/** The chain, its last checkpoint and its key, at a glance. */
export function Standing({ status }: { status: Status }) {
  const { verification, last_checkpoint: checkpoint, verifier, records, webhook } = status;
  return (
    <>
      <dl className={clsx(CARD, "grid max-md:divide-y md:grid-cols-3 md:divide-x")}>
        <Chain verification={verification} records={records} />
        <Tile
          name={t("Last checkpoint")}
          note={
            checkpoint
              ? rich("Signed {time}.", { time: <TimeAgo time={checkpoint.time} /> })
              : t("One is signed on a schedule, and at each commit.")
          }
        >
          {checkpoint
            ? t("{size, number} of {records, plural, one {# record} other {# records}}", {
                size: checkpoint.size,
                records,
              })
            : t("None is signed yet")}
        </Tile>
        <Tile
          name={t("Verifier key")}
          note={
            <Link to="/audit/proof" className="link">
              {t("Check the record without this server")}
            </Link>
          }
        >
          <code title={verifier} className="truncate text-sm font-normal">
            {verifier}
          </code>
          <CopyButton label={t("Copy the verifier key")} text={verifier} />
        </Tile>
      </dl>
      {verification?.status === "broken" && (
        <Notice tone="bad" title={verification.reason}>
          {t("Tell the operator of this server, who can compare its database with a backup.")}
        </Notice>
      )}
      {webhook?.failing_since && (
        <Notice tone="warn" title={t("Checkpoints are not reaching the webhook")}>
          {webhook.problem && translateProblem(webhook.problem)}
        </Notice>
      )}
    </>
  );
}

function Chain({ verification, records }: { verification: Verification | null; records: number }) {
  const name = t("Chain");
  if (!verification) {
    const note = t("Verifying walks all {records, number} records.", { records });
    return (
      <Tile name={name} note={note}>
        <Mark icon={ShieldQuestionMark} tint="text-faint" />
        {t("Not verified yet")}
      </Tile>
    );
  }
  const { status, checked, ended_at, first_bad_seq } = verification;
  if (!ended_at) {
    const total = verification.records;
    const bar = (
      <Progress label={t("Verification")} done={checked} total={total} className="mt-2" />
    );
    return (
      <Tile name={name} note={bar}>
        {t("Verifying: {checked, number} of {total, number}", { checked, total })}
      </Tile>
    );
  }
  const values = { checked, time: <TimeAgo time={ended_at} /> };
  return status === "whole" ? (
    <Tile
      name={name}
      note={rich("{checked, plural, one {# record} other {# records}} verified {time}.", values)}
    >
      <Mark icon={ShieldCheck} tint="text-good" />
      {t("The chain is whole")}
    </Tile>
  ) : (
    <Tile name={name} note={rich("Found {time}.", values)}>
      <Mark icon={ShieldAlert} tint="text-bad" />
      {t("The chain is broken at record {seq}", { seq: String(first_bad_seq) })}
    </Tile>
  );
}

function Mark({ icon: Icon, tint }: { icon: LucideIcon; tint: string }) {
  return <Icon aria-hidden className={clsx("size-4 shrink-0", tint)} />;
}

function Tile({ name, note, children }: { name: string; note: ReactNode; children: ReactNode }) {
  return (
    <div className="min-w-0 px-4 py-3">
      <dt className="text-sm text-faint">{name}</dt>
      <dd className="flex min-h-7 items-center gap-1.5 font-medium tabular-nums">{children}</dd>
      <dd className="text-sm text-faint">{note}</dd>
    </div>
  );
}
