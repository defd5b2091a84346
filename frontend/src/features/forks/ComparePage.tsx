import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Equal, GitFork } from "lucide-react";
import { Link, useParams, useSearchParams } from "react-router";
import type { Schemas, Session } from "@/api/types";
import { StoryDiff } from "@/features/audit/StoryDiff";
import { EntryView } from "@/features/conversation/Entries";
import { titleOf } from "@/features/sessions/status";
import { t } from "@/i18n";
import { buttonClass } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { dateTime } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Picker } from "@/ui/Menu";
import { CARD, Page, Section } from "@/ui/Page";
import { TimeAgo } from "@/ui/TimeAgo";
import { comparisonQuery, relativesQuery } from "./api";
import { firstApart, type Stored } from "./course";
import { Replay } from "./Turnings";

const OPEN_AT_FIRST = 10;

const kinOf = ({ forked_from_id }: { forked_from_id: string | null }) =>
  forked_from_id ? t("Fork") : t("Original");

export function ComparePage() {
  const { id = "" } = useParams();
  const [params, setParams] = useSearchParams();
  const relatives = useQuery(relativesQuery(id));
  const other = params.get("with") ?? relatives.data?.[0]?.id;
  const choices = (relatives.data ?? []).map((each) => ({
    value: each.id,
    label: each.title || t("New session"),
    hint: `${kinOf(each)} · ${dateTime(new Date(each.created_at))}`,
  }));
  const picker = choices.length > 1 && (
    <Picker
      label={t("Compare with")}
      icon={GitFork}
      value={other}
      choices={choices}
      onChange={(chosen) => setParams({ with: chosen }, { replace: true })}
    />
  );
  return (
    <Page
      wide
      title={t("Compare forks")}
      description={t("What was said in each since they parted, and how their files differ now.")}
      action={picker}
    >
      {other ? (
        <Comparison key={other} id={id} other={other} />
      ) : (
        <Loaded query={relatives}>{() => <NoForks id={id} />}</Loaded>
      )}
    </Page>
  );
}

function NoForks({ id }: { id: string }) {
  const back = (
    <Link to={`/sessions/${id}`} className={buttonClass()}>
      {t("Back to the session")}
    </Link>
  );
  return (
    <EmptyState icon={GitFork} title={t("No fork to compare with")} action={back}>
      {t("Fork from any step of the conversation to try another way, then compare the two here.")}
    </EmptyState>
  );
}

function Comparison({ id, other }: { id: string; other: string }) {
  return (
    <Loaded query={useQuery(comparisonQuery(id, other))}>
      {({ left, right, last_common_seq, files, more_files }) => {
        const [ours, theirs] = [left.events, right.events] as [Stored[], Stored[]];
        return (
          <>
            <div className="grid gap-4 md:grid-cols-2">
              <Side
                letter="A"
                session={left.session}
                events={ours}
                from={firstApart(ours, theirs, last_common_seq)}
              />
              <Side
                letter="B"
                session={right.session}
                events={theirs}
                from={firstApart(theirs, ours, last_common_seq)}
              />
            </div>
            <Files files={files} more={more_files} />
          </>
        );
      }}
    </Loaded>
  );
}

function Side(props: { letter: "A" | "B"; session: Session; events: Stored[]; from: number }) {
  const { letter, session, events, from } = props;
  return (
    <section aria-label={t("Side {letter}", { letter })} className={clsx(CARD, "min-w-0")}>
      <header className="flex items-center gap-2.5 border-b px-4 py-2.5">
        <span
          className={clsx(
            "grid size-6 shrink-0 place-items-center rounded-md text-sm font-semibold",
            letter === "A" ? "bg-bad/10" : "bg-good-wash/15",
          )}
        >
          {letter}
        </span>
        <h2 className="min-w-0 flex-1 truncate font-medium">
          <Link to={`/sessions/${session.id}`} className="hover:underline">
            {titleOf(session)}
          </Link>
        </h2>
        <span className="shrink-0 text-sm text-faint">
          {kinOf(session)} · <TimeAgo time={session.created_at} />
        </span>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard */}
      <div tabIndex={0} className="max-h-[55vh] overflow-y-auto px-4 py-2 -outline-offset-2">
        <Replay
          events={events}
          from={from}
          View={EntryView}
          none={t("Nothing was said here since they parted.")}
        />
      </div>
    </section>
  );
}

function Files({ files, more }: { files: Schemas["RecordedDiff"][]; more: number }) {
  return (
    <Section title={t("From A's files to B's")}>
      {files.map((file, place) => (
        <StoryDiff key={file.path} file={file} startOpen={place < OPEN_AT_FIRST} />
      ))}
      {more > 0 && (
        <p className="text-muted">
          {t("{more, plural, one {# more file differs.} other {# more files differ.}}", { more })}
        </p>
      )}
      {files.length === 0 && (
        <div className={CARD}>
          <EmptyState icon={Equal} title={t("No difference")}>
            {t("The files that you may read are the same in both.")}
          </EmptyState>
        </div>
      )}
    </Section>
  );
}
