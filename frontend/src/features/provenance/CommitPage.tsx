import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "react-router";
import { RecordRow } from "@/features/audit/RecordRow";
import { useCan } from "@/features/auth/me";
import { reposQuery } from "@/features/repos/api";
import { t } from "@/i18n";
import { Fact } from "@/ui/Fact";
import { dateTime, joinList, shortHash } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { CARD, List, Page, Section } from "@/ui/Page";
import { commitStoryQuery, type Provenance, provenanceQuery } from "./api";
import { CommitBox } from "./CommitBox";
import { Receipt } from "./Receipt";
import { Runs } from "./Runs";

/** Those who may read the record also get the records themselves. */
export function CommitPage() {
  const { id = "" } = useParams();
  const query = useQuery(useCan("audit") ? commitStoryQuery(id) : provenanceQuery(id));
  return (
    <Page
      wide
      title={t("The story of commit {commit}", { commit: shortHash(id) })}
      description={t("Who asked for it, what the agent was told, and who accepted it.")}
      action={<CommitBox />}
    >
      <Loaded query={query}>
        {(told) => (
          <div className="grid grid-cols-1 items-start gap-x-8 gap-y-4 xl:grid-cols-[minmax(0,1fr)_16rem]">
            <Facts told={told} />
            <div key={told.commit} className="flex min-w-0 flex-col gap-4">
              <Section title={t("Prompts")}>
                <Runs {...told} />
              </Section>
              <Records told={told} />
              <Receipt told={told} />
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Records({ told: { records, checkpoint } }: { told: Provenance }) {
  if (!records || !checkpoint) return null;
  const counts = { records: records.length, size: Number(checkpoint.split("\n")[1]) };
  return (
    <Section title={t("Records")}>
      <Notice tone="good">
        {t(
          "Just verified: a signed checkpoint of {size, number} records holds these {records, number}.",
          counts,
        )}
      </Notice>
      <List empty={null}>
        {records.map((record) => (
          <RecordRow key={record.seq} record={record} brief />
        ))}
      </List>
    </Section>
  );
}

function Facts({ told }: { told: Provenance }) {
  const repo = useQuery(reposQuery).data?.find(({ id }) => id === told.repo_id);
  return (
    <section
      aria-label={t("Summary")}
      className={`${CARD} divide-y xl:sticky xl:top-0 xl:order-last xl:mt-10.5`}
    >
      <People told={told} />
      <dl className="p-3">
        <Fact name={t("Repository")}>{repo?.name ?? told.repo_id}</Fact>
        <Fact name={t("Time")}>{dateTime(new Date(told.time))}</Fact>
        <Hash name={t("Commit")} hash={told.commit} />
        {told.parent && <Hash name={t("Parent")} hash={told.parent} />}
        <Hash name={t("Diff hash")} hash={told.diff_hash} />
      </dl>
      {repo?.level && (
        <p className="px-3 py-2.5 text-sm">
          <Link to={`/changes/${told.change_id}`} className="link">
            {told.reverts ? t("See the change that it undoes") : t("See its diff")}
          </Link>
        </p>
      )}
    </section>
  );
}

function People({ told: { requester, reviewers, committer } }: { told: Provenance }) {
  return (
    <dl className="p-3">
      <Fact name={t("Requested by")}>{requester.username}</Fact>
      <Fact name={t("Reviewed by")}>
        {joinList(reviewers.map(({ username }) => username)) || "–"}
      </Fact>
      <Fact name={t("Committed by")}>{committer.username}</Fact>
    </dl>
  );
}

function Hash({ name, hash }: { name: string; hash: string }) {
  return (
    <Fact name={name}>
      <code title={hash} className="block max-w-28 truncate select-all">
        {hash}
      </code>
    </Fact>
  );
}
