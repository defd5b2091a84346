import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import type { SlashCommand } from "./api";

export function CommandLabel({ command }: { command: SlashCommand }) {
  return (
    <span className="flex min-w-0 flex-1 items-center gap-2">
      <span className="max-w-3/5 shrink-0 truncate font-mono text-sm">
        /{command.name} <span className="text-muted">{command.hint}</span>
      </span>
      <span className="min-w-0 flex-1 truncate text-sm text-muted">{command.description}</span>
      <Badge>{command.kind === "skill" ? t("Skill") : t("Template")}</Badge>
    </span>
  );
}
