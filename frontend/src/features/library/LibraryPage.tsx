import { KnowledgePanel } from "@/features/knowledge/KnowledgePanel";
import { MemoryPanel } from "@/features/memory/MemoryPanel";
import { Profiles } from "@/features/profiles/Profiles";
import { SkillsPanel } from "@/features/skills/SkillsPanel";
import { TemplatesPanel } from "@/features/skills/TemplatesPanel";
import { t } from "@/i18n";
import { TabbedPage } from "@/ui/PageTabs";

const TABS = [
  { name: "memory", label: t("Memory"), Panel: MemoryPanel },
  { name: "skills", label: t("Skills"), Panel: SkillsPanel },
  { name: "templates", label: t("Templates"), Panel: TemplatesPanel },
  { name: "knowledge", label: t("Knowledge"), Panel: KnowledgePanel },
  { name: "profiles", label: t("Profiles"), Panel: Profiles },
] as const;

export function LibraryPage() {
  return (
    <TabbedPage
      title={t("Library")}
      description={t("What agents know besides the code, and how they are set up.")}
      tabs={TABS}
    />
  );
}
