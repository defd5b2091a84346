import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, Download, ListFilter, MessagesSquare } from "lucide-react";
import { Link } from "react-router";
import { reposQuery } from "@/features/repos/api";
import { language, t, translateProblem } from "@/i18n";
import { Badge, ScriptedBadge, type Tone } from "@/ui/Badge";
import { Button, buttonClass } from "@/ui/Button";
import { Fact } from "@/ui/Fact";
import { dateTime, dollars, joinList } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { CARD, List, Page, Section } from "@/ui/Page";
import { type Story, storyQuery, useActorName, useSaveBundle } from "./api";
import { StoryDiff } from "./StoryDiff";
import { Signings, Steps } from "./StorySteps";

const STATUSES: Record<NonNullable<Story["status"]>, [Tone, string]> = {
  running: ["accent", t("Running")],
  succeeded: ["good", t("Succeeded")],
  failed: ["bad", t("Failed")],
  stopped: ["neutral", t("Stopped")],
};

const LINK = buttonClass();
const none = (text: string) => <p className="px-4 py-3 text-muted">{text}</p>;

export function StoryPage({ runId }: { runId: string }) {
  const query = useQuery(storyQuery(runId));
  const sessionId = query.data?.session_id;
  const bundle = useSaveBundle(runId);
  const links = (
    <div className="flex flex-wrap gap-2">
      <Link to="/audit" className={LINK}>
        <ArrowLeft aria-hidden className="size-3.5" />
        {t("Audit")}
      </Link>
      <Link to={`/audit?${new URLSearchParams({ run: runId })}`} className={LINK}>
        <ListFilter aria-hidden className="size-3.5" />
        {t("Its records")}
      </Link>
      {sessionId && (
        <Link to={`/sessions/${sessionId}`} className={LINK}>
          <MessagesSquare aria-hidden className="size-3.5" />
          {t("Its session")}
        </Link>
      )}
      {query.data && (
        <Button icon={Download} busy={bundle.isPending} onClick={() => bundle.mutate()}>
          {t("Evidence bundle")}
        </Button>
      )}
    </div>
  );
  return (
    <Page
      wide
      title={t("The story of a run")}
      description={t("Told from audit records, each checked against its hash.")}
      action={links}
    >
      <ErrorNotice error={bundle.error} />
      <Loaded query={query}>
        {(story) => (
          <div className="grid grid-cols-1 items-start gap-x-8 gap-y-4 xl:grid-cols-[minmax(0,1fr)_16rem]">
            <Facts story={story} />
            {story.erased && !story.prompt ? <Remains story={story} /> : <Chapters story={story} />}
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Remains({ story }: { story: Story }) {
  return (
    <Section title={t("Tools and steers")}>
      <Notice title={t("This run's content was erased")}>
        {t("Its records still prove who acted, when, and with which tool.")}
      </Notice>
      <Steps records={story.steps} empty={none(t("The agent called no tool."))} />
    </Section>
  );
}

function Chapters({ story }: { story: Story }) {
  return (
    <div className="flex min-w-0 flex-col gap-4">
      <Section title={t("Prompt")}>
        <p className="rounded-lg border bg-sunken px-4 py-3 text-md whitespace-pre-wrap wrap-anywhere">
          {story.prompt || t("None: this run only compacted the conversation.")}
        </p>
      </Section>
      <Section title={t("Tools and steers")}>
        <Steps records={story.steps} empty={none(t("The agent called no tool."))} />
        {story.error && (
          <Notice tone="warn" title={t("The run failed")}>
            {translateProblem(story.error)}
          </Notice>
        )}
      </Section>
      <Section title={t("Files read")}>
        <List empty={none(t("The agent read no file."))}>
          {story.files_read.map((path) => (
            <li key={path} className="px-4 py-1.5 font-mono text-sm wrap-anywhere">
              {path}
            </li>
          ))}
        </List>
      </Section>
      <Section title={t("Diff")} description={t("What this run staged, before any review.")}>
        {story.files.length === 0 && (
          <div className={CARD}>{none(t("The agent changed no file."))}</div>
        )}
        {story.files.map((file, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a path may come twice, and the list is fixed
          <StoryDiff key={index} file={file} startOpen={index < 10} />
        ))}
      </Section>
      {story.files.length > 0 && (
        <Section
          title={t("Review and commit")}
          description={t("What was later decided on these files.")}
        >
          <Signings
            records={story.signings}
            empty={none(t("Nothing has been decided or committed."))}
          />
        </Section>
      )}
    </div>
  );
}

function Facts({ story }: { story: Story }) {
  const { data: repos } = useQuery(reposQuery);
  const nameOf = useActorName();
  const [tone, status] = story.status ? STATUSES[story.status] : (["quiet", t("Erased")] as const);
  const { usage } = story;
  const number = (amount: number) => amount.toLocaleString(language);
  return (
    <section
      aria-label={t("Summary")}
      className={`${CARD} divide-y xl:sticky xl:top-0 xl:order-last xl:mt-10.5`}
    >
      <dl className="p-3">
        <Fact name={t("Status")}>
          <Badge tone={tone}>{status}</Badge>
        </Fact>
        <Fact name={t("Member")}>{nameOf(story.member_id)}</Fact>
        <Fact name={t("Repository")}>
          {repos?.find(({ id }) => id === story.repo_id)?.name ?? story.repo_id ?? "–"}
        </Fact>
        <Fact name={t("Started")}>{dateTime(new Date(story.started_at))}</Fact>
        {story.ended_at && <Fact name={t("Ended")}>{dateTime(new Date(story.ended_at))}</Fact>}
      </dl>
      <dl hidden={story.erased} className="p-3">
        <Fact name={t("Model")}>
          {story.scripted ? <ScriptedBadge /> : joinList(story.models) || "–"}
        </Fact>
        <Fact name={t("Model calls")}>{number(story.model_calls)}</Fact>
        <Fact name={t("Input tokens")}>{number(usage.input_tokens)}</Fact>
        <Fact name={t("Cache read")}>{number(usage.cache_read_tokens)}</Fact>
        <Fact name={t("Cache write")}>{number(usage.cache_write_tokens)}</Fact>
        <Fact name={t("Output tokens")}>{number(usage.output_tokens)}</Fact>
        <Fact name={t("Cost")}>
          {story.cost === null
            ? t("No prices set")
            : `${story.estimated_calls ? "≈ " : ""}${dollars(Number(story.cost))}`}
        </Fact>
      </dl>
    </section>
  );
}
