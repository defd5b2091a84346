import { ChatPanel } from "@/features/chat/ChatPanel";
import { HostsPanel } from "@/features/hosts/HostsPanel";
import { LinkedAccounts } from "@/features/linking/LinkedAccounts";
import { WebhooksPanel } from "@/features/webhooks/WebhooksPanel";
import { t } from "@/i18n";
import { TabbedPage } from "@/ui/PageTabs";

const TABS = [
  { name: "hosts", label: t("Git hosts"), Panel: HostsPanel },
  { name: "chat", label: t("Chat"), Panel: ChatPanel },
  { name: "accounts", label: t("Linked accounts"), Panel: () => <LinkedAccounts everyones /> },
  { name: "webhooks", label: t("Webhooks"), Panel: WebhooksPanel },
] as const;

export function IntegrationsPage() {
  return (
    <TabbedPage
      title={t("Integrations")}
      description={t("Where runs can start, and who hears of them. Each still ends in a review.")}
      tabs={TABS}
    />
  );
}
