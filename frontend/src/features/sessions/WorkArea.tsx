import {
  ChartGantt,
  FileDiff,
  FlaskConical,
  FolderTree,
  GitCommitHorizontal,
  type LucideIcon,
} from "lucide-react";
import { Tabs } from "radix-ui";
import { lazy, Suspense } from "react";
import type { Session, SessionEvent } from "@/api/types";
import { useCommands } from "@/features/palette/commands";
import { ChangeTab, ChecksTab, CommitsTab, useTabCounts } from "@/features/review/tabs";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Waiting } from "@/ui/Spinner";
import { TabButton, TabPanel } from "@/ui/Tabs";
import { type Tab, usePlace } from "./place";

const FilesTab = lazy(() => import("@/features/files/FilesTab"));
const TraceTab = lazy(() => import("@/features/trace/TraceTab"));

const TABS: { tab: Tab; label: string; icon: LucideIcon }[] = [
  { tab: "changes", label: t("Changes"), icon: FileDiff },
  { tab: "files", label: t("Files"), icon: FolderTree },
  { tab: "checks", label: t("Checks"), icon: FlaskConical },
  { tab: "commits", label: t("Commits"), icon: GitCommitHorizontal },
  { tab: "trace", label: t("Trace"), icon: ChartGantt },
];

/** Beside the conversation: each view of the session's work is one tab. */
export function WorkArea({ session, events }: { session: Session; events?: SessionEvent[] }) {
  const { tab: active = "changes", go } = usePlace();
  const { id: sessionId, change_id: changeId } = session;
  const counts = useTabCounts(changeId, sessionId);
  const totals: Partial<Record<Tab, number>> = { changes: counts.files, commits: counts.commits };
  const open = (tab: Tab) => go({ tab }, { replace: true });
  useCommands(
    TABS.map(({ tab, label }) => ({
      id: `tab:${tab}`,
      label: t("Show the {tab} tab", { tab: label }),
      run: () => open(tab),
    })),
  );

  return (
    <Tabs.Root value={active} onValueChange={(tab) => open(tab as Tab)} asChild>
      <section aria-label={t("Review")} className="@container flex h-full flex-col bg-sunken">
        <Tabs.List className="flex h-10 shrink-0 gap-5 overflow-x-auto px-4 bg-surface shadow-[inset_0_-1px_var(--color-line)] [scrollbar-width:none] @max-md:gap-4">
          {TABS.map(({ tab, label, icon: Icon }) => (
            <TabButton key={tab} value={tab}>
              <Icon aria-hidden className="size-3.5 @max-lg:hidden" />
              {label}
              {!!totals[tab] && <Badge>{totals[tab]}</Badge>}
            </TabButton>
          ))}
        </Tabs.List>
        <TabPanel value="changes" forceMount>
          <ChangeTab changeId={changeId} session={session} />
        </TabPanel>
        <TabPanel value="files">
          <Suspense fallback={<Waiting />}>
            <FilesTab session={session} />
          </Suspense>
        </TabPanel>
        <TabPanel value="checks">
          <ChecksTab changeId={changeId} />
        </TabPanel>
        <TabPanel value="commits">
          <CommitsTab changeId={changeId} sessionId={sessionId} />
        </TabPanel>
        <TabPanel value="trace">
          <Suspense fallback={<Waiting />}>
            {events ? <TraceTab events={events} /> : <Waiting />}
          </Suspense>
        </TabPanel>
      </section>
    </Tabs.Root>
  );
}
