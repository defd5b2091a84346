import type { ComponentType } from "react";
import { KnowledgePanel } from "@/features/knowledge/KnowledgePanel";
import { MemoryPanel } from "@/features/memory/MemoryPanel";
import { Profiles } from "@/features/profiles/Profiles";
import { SkillsPanel } from "@/features/skills/SkillsPanel";
import { TemplatesPanel } from "@/features/skills/TemplatesPanel";
import { t } from "@/i18n";
import { Page } from "@/ui/Page";
import { PageTabs, useTab } from "@/ui/PageTabs";

type Tab = { name: string; label: string; Panel: ComponentType };

const TABS: [Tab, ...Tab[]] = [
  { name: "memory", label: t("Memory"), Panel: MemoryPanel },
  { name: "skills", label: t("Skills"), Panel: SkillsPanel },
  { name: "templates", label: t("Templates"), Panel: TemplatesPanel },
  { name: "knowledge", label: t("Knowledge"), Panel: KnowledgePanel },
  { name: "profiles", label: t("Profiles"), Panel: Profiles },
];

export function LibraryPage() {
  const tab = useTab(TABS);
  return (
    <Page
      title={t("Library")}
      description={t("What agents know besides the code, and how they are set up.")}
    >
      <PageTabs label={t("Library")} tabs={TABS} current={tab} />
      <tab.Panel />
    </Page>
  );
}
