import { GitFork, History } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Link } from "react-router";
import { Aside } from "@/features/conversation/Aside";
import { Fold } from "@/features/conversation/Fold";
import {
  applyEvents,
  EMPTY_TRANSCRIPT,
  type Entry,
  type EntryOf,
} from "@/features/conversation/transcript";
import { rich, t } from "@/i18n";
import { Button } from "@/ui/Button";
import type { Stored } from "./course";
import { Step } from "./Steps";

const AT_A_TIME = 60;
const LINK = "text-accent-ink underline";

type View = (props: { entry: Entry }) => ReactNode;

export function Rewound({ rewound, left, View }: EntryOf<"rewound"> & { View: View }) {
  const label = t(
    "Rewound to here{files, plural, =0 {} one {, with # file} other {, with # files}}",
    { files: rewound.files },
  );
  return (
    <Fold icon={History} label={label}>
      <section aria-label={t("Rewound steps")} className="border-l-2 border-dashed pr-3 pl-3">
        <Replay events={left} from={0} View={View} none={t("No step was left behind.")} />
      </section>
    </Fold>
  );
}

export function Forked({ forked, sessionId }: EntryOf<"forked">) {
  const origin = (
    <Link to={`/sessions/${forked.origin_id}?step=${forked.from_seq}`} className={LINK}>
      {t("another session")}
    </Link>
  );
  const compare = (
    <Link to={`/sessions/${sessionId}/compare?with=${forked.origin_id}`} className={LINK}>
      {t("Compare the two")}
    </Link>
  );
  return (
    <Aside icon={GitFork} tint="text-accent-ink">
      {rich("Forked here from {origin}. {compare}", { origin, compare })}
    </Aside>
  );
}

interface ReplayProps {
  events: Stored[];
  /** The first `seq` to show. */
  from: number;
  View: View;
  none: string;
}

/** A stretch of a conversation that is over. */
export function Replay({ events, from, View, none }: ReplayProps) {
  const [shown, setShown] = useState(AT_A_TIME);
  const entries = useMemo(
    () =>
      applyEvents(EMPTY_TRANSCRIPT, events).entries.filter(
        ({ seq, kind }) => seq >= from && kind !== "forked",
      ),
    [events, from],
  );
  if (entries.length === 0) return <p className="py-2 text-muted">{none}</p>;
  return (
    <>
      {entries.slice(0, shown).map((entry) => (
        <Step key={entry.seq} entry={entry}>
          <View entry={entry} />
        </Step>
      ))}
      {shown < entries.length && (
        <Button size="sm" className="my-2" onClick={() => setShown(shown + AT_A_TIME)}>
          {t("Show later steps ({count, number})", { count: entries.length - shown })}
        </Button>
      )}
    </>
  );
}
