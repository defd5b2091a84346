import { useQuery } from "@tanstack/react-query";
import { Tabs } from "radix-ui";
import { Link, useParams } from "react-router";
import type { Change } from "@/api/types";
import { PullRequestLink } from "@/features/hosts/PullRequestLink";
import { repoQuery } from "@/features/repos/api";
import { usePlace } from "@/features/sessions/place";
import { t } from "@/i18n";
import { buttonClass } from "@/ui/Button";
import { shortHash } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { DocumentTitle } from "@/ui/Page";
import { TabButton, TabPanel } from "@/ui/Tabs";
import { commitsQuery } from "./api";
import { changeQuery } from "./change";
import { ChangeTab, ChecksTab } from "./tabs";

const TABS = [
  { tab: "changes", label: t("Changes") },
  { tab: "checks", label: t("Checks") },
] as const;

/** A change without its conversation, which takes only the right to read the repository. */
export function ChangePage() {
  const { id = "" } = useParams();
  return (
    <Loaded query={useQuery(changeQuery(id))}>{(change) => <Reviewing change={change} />}</Loaded>
  );
}

function Reviewing({ change }: { change: Change }) {
  const { tab, go } = usePlace();
  const repo = useQuery(repoQuery(change.repo_id)).data;
  const title =
    change.message.split("\n")[0] || t("A change by {name}", { name: change.author_name });
  return (
    <Tabs.Root
      value={tab === "checks" ? tab : "changes"}
      onValueChange={(to) => go({ tab: to as "checks" }, { replace: true })}
      asChild
    >
      <section
        aria-label={t("Review")}
        className="@container flex min-h-0 flex-1 flex-col bg-sunken"
      >
        <DocumentTitle>{title}</DocumentTitle>
        <header className="flex h-12 shrink-0 items-center gap-5 border-b bg-surface px-4">
          <div className="min-w-0 flex-1">
            <h1 className="truncate font-semibold">{title}</h1>
            <p className="truncate text-sm text-faint">
              {repo?.name} · {change.branch}
            </p>
          </div>
          <Tabs.List className="flex h-full gap-5">
            {TABS.map(({ tab, label }) => (
              <TabButton key={tab} value={tab}>
                {label}
              </TabButton>
            ))}
          </Tabs.List>
        </header>
        {change.commit && <Closed change={change} commit={change.commit} />}
        <TabPanel value="changes" forceMount>
          <ChangeTab changeId={change.id} />
        </TabPanel>
        <TabPanel value="checks">
          <ChecksTab changeId={change.id} />
        </TabPanel>
      </section>
    </Tabs.Root>
  );
}

function Closed({ change, commit }: { change: Change; commit: string }) {
  const open = useQuery(commitsQuery(change.session_id)).data?.find((each) => !each.commit);
  const next = (
    <>
      <Link to={`/commits/${commit}`} className={buttonClass({ size: "sm" })}>
        {t("Story and receipt")}
      </Link>
      {open && (
        <Link to={`/changes/${open.id}`} className={buttonClass({ size: "sm" })}>
          {t("See what is still pending")}
        </Link>
      )}
    </>
  );
  return (
    <Notice tone="good" className="m-3" action={next}>
      {t("Committed {commit} to {branch}", { commit: shortHash(commit), branch: change.branch })}
      {change.revert_commit &&
        ` · ${t("Reverted by {commit}", { commit: shortHash(change.revert_commit) })}`}
      {change.pull_request && (
        <>
          {" "}
          · <PullRequestLink pull={change.pull_request} />
        </>
      )}
    </Notice>
  );
}
