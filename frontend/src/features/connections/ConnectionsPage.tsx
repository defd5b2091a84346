import { DatabasesPanel } from "@/features/databases/DatabasesPanel";
import { McpPanel } from "@/features/mcp/McpPanel";
import { WebPanel } from "@/features/web/WebPanel";
import { t } from "@/i18n";
import { TabbedPage } from "@/ui/PageTabs";

const TABS = [
  { name: "mcp", label: "MCP", Panel: McpPanel },
  { name: "web", label: t("Web"), Panel: WebPanel },
  { name: "databases", label: t("Databases"), Panel: DatabasesPanel },
] as const;

export function ConnectionsPage() {
  return (
    <TabbedPage
      title={t("Connections")}
      description={t("What agents may reach outside the repository. Each is off until you add it.")}
      tabs={TABS}
    />
  );
}
