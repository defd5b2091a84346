import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Download, FileJson, RefreshCw, ScrollText, Sheet, ShieldCheck } from "lucide-react";
import { useSearchParams } from "react-router";
import { download } from "@/api/download";
import { hasCode } from "@/api/problem";
import { statusQuery, useVerify } from "@/features/proof/api";
import { Standing } from "@/features/proof/Standing";
import { CommitBox } from "@/features/provenance/CommitBox";
import { t } from "@/i18n";
import { Button, IconButton } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { Menu, MenuItem } from "@/ui/Menu";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { List, Page } from "@/ui/Page";
import { type AuditFilter, recordsQuery } from "./api";
import { Filters, useAuditFilter } from "./Filters";
import { RecordRow } from "./RecordRow";
import { StoryPage } from "./StoryPage";

export function AuditPage() {
  const runId = useSearchParams()[0].get("story");
  return runId ? <StoryPage key={runId} runId={runId} /> : <Records />;
}

function Records() {
  const { filter } = useAuditFilter();
  const query = useInfiniteQuery(recordsQuery(filter));
  const status = useQuery(statusQuery);
  const verify = useVerify();
  const verifying = verify.isPending || status.data?.verification?.status === "running";
  const broken = hasCode(query.error, "audit_broken") ? query.error : null;

  const empty = (
    <EmptyState icon={ScrollText} title={t("No record matches")}>
      {t("Clear a filter to see more.")}
    </EmptyState>
  );
  return (
    <Page
      wide
      title={t("Audit")}
      description={t("All that members and their agents did, chained and signed.")}
      action={
        <div className="flex flex-wrap gap-2">
          <CommitBox />
          <Exports filter={filter} />
          <Button
            variant="primary"
            icon={ShieldCheck}
            busy={verifying}
            onClick={() => verify.mutate()}
          >
            {t("Verify")}
          </Button>
        </div>
      }
    >
      <ErrorNotice error={verify.error} />
      <Loaded query={status}>{(data) => <Standing status={data} />}</Loaded>
      <div className="flex flex-col gap-3">
        <Filters>
          <IconButton
            label={t("Refresh")}
            size="md"
            icon={RefreshCw}
            busy={query.isRefetching}
            onClick={() => query.refetch()}
          />
        </Filters>
        {broken ? (
          <Notice
            tone="bad"
            title={t("These records are withheld: record {seq} is bad", {
              seq: String(broken.extra.first_bad_seq),
            })}
          >
            {broken.message}
          </Notice>
        ) : (
          <>
            {query.isRefetchError && <ErrorNotice error={query.error} />}
            <Loaded query={query}>
              {(records) => (
                <List empty={empty}>
                  {records.map((record) => (
                    <RecordRow key={record.seq} record={record} />
                  ))}
                </List>
              )}
            </Loaded>
            <LoadMore query={query}>{t("Show older records")}</LoadMore>
          </>
        )}
      </div>
    </Page>
  );
}

function Exports({ filter }: { filter: AuditFilter }) {
  return (
    <Menu trigger={<Button icon={Download}>{t("Export")}</Button>}>
      <MenuItem icon={FileJson} onSelect={() => download("/api/audit/export")}>
        {t("Everything, to verify offline")}
      </MenuItem>
      <MenuItem icon={Sheet} onSelect={() => download("/api/audit/csv", { ...filter })}>
        {t("The records that match, as CSV")}
      </MenuItem>
    </Menu>
  );
}
