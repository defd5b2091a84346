import { useQuery } from "@tanstack/react-query";
import { reposQuery } from "@/features/repos/api";
import { t } from "@/i18n";
import { type FormValues, SelectField } from "@/ui/Form";
import type { Policy, ToolRule } from "./api";
import { CAPABILITIES } from "./words";

export type CallFilter = Pick<ToolRule, "tool" | "capability" | "repo_id">;

export function readCallFilter(values: FormValues): Required<CallFilter> {
  const [kind, name] = values.text("calls").split(":");
  return {
    tool: (kind === "tool" && name) || null,
    capability: (kind === "capability" && (name as CallFilter["capability"])) || null,
    repo_id: values.text("repo_id") || null,
  };
}

export function toolsUnder(policy: Policy, { tool, capability }: Partial<CallFilter>) {
  return policy.tools.filter(
    (each) => (!tool || each.name === tool) && (!capability || each.capability === capability),
  );
}

export function CallsField({ policy, current }: { policy: Policy; current?: CallFilter }) {
  const { tool, capability } = current ?? {};
  const chosen = tool ? `tool:${tool}` : capability ? `capability:${capability}` : "";
  // A rule outlives its MCP tool. With no option for it, saving would widen the rule to any tool.
  const tools = new Set([...policy.tools.map(({ name }) => name), ...(tool ? [tool] : [])]);
  return (
    <SelectField name="calls" label={t("Calls of")} defaultValue={chosen}>
      <option value="">{t("Any tool")}</option>
      {Object.entries(CAPABILITIES).map(([name, label]) => (
        <option key={name} value={`capability:${name}`}>
          {label}
        </option>
      ))}
      {[...tools].map((name) => (
        <option key={name} value={`tool:${name}`}>
          {name}
        </option>
      ))}
    </SelectField>
  );
}

export function RepoField({ current }: { current?: string | null }) {
  const { data: repos } = useQuery(reposQuery);
  // Until its option is there, a select would fall back on the first, which is every repository.
  const choices = repos ?? (current ? [{ id: current, name: "…" }] : []);
  return (
    <SelectField name="repo_id" label={t("Repository")} defaultValue={current ?? ""}>
      <option value="">{t("All repositories")}</option>
      {choices.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </SelectField>
  );
}

export function useRepoName() {
  const { data: repos } = useQuery(reposQuery);
  return (id?: string | null) =>
    id ? (repos?.find((repo) => repo.id === id)?.name ?? "…") : t("All repositories");
}
