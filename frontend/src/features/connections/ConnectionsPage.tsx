import type { ComponentType } from "react";
import { DatabasesPanel } from "@/features/databases/DatabasesPanel";
import { McpPanel } from "@/features/mcp/McpPanel";
import { WebPanel } from "@/features/web/WebPanel";
import { t } from "@/i18n";
import { Page } from "@/ui/Page";
import { PageTabs, useTab } from "@/ui/PageTabs";

type Tab = { name: string; label: string; Panel: ComponentType };

const TABS: [Tab, ...Tab[]] = [
  { name: "mcp", label: "MCP", Panel: McpPanel },
  { name: "web", label: t("Web"), Panel: WebPanel },
  { name: "databases", label: t("Databases"), Panel: DatabasesPanel },
];

export function ConnectionsPage() {
  const tab = useTab(TABS);
  return (
    <Page
      title={t("Connections")}
      description={t("What agents may reach outside the repository. Each is off until you add it.")}
    >
      <PageTabs label={t("Connections")} tabs={TABS} current={tab} />
      <tab.Panel />
    </Page>
  );
}
