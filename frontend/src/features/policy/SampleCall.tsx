import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { SelectField, TextareaField } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { useDebounced } from "@/ui/useDebounced";
import { type Policy, type RuleInput, verdictQuery } from "./api";
import { parseArguments } from "./arguments";
import { toolsUnder } from "./CallFields";
import { EFFECTS } from "./words";

interface Props {
  policy: Policy;
  draft: RuleInput;
  replaces?: string;
}

/** What the policy would say of a call, were the rule saved as it stands. */
export function SampleCall({ policy, draft, replaces }: Props) {
  const tools = toolsUnder(policy, draft);
  const [chosen, setChosen] = useState<string>();
  const tool = tools.find(({ name }) => name === chosen) ?? tools[0];
  const [typed, setTyped] = useState<Record<string, string>>({});
  const name = tool?.name ?? "";
  const text = typed[name] ?? JSON.stringify(tool?.sample, null, 2);
  const args = parseArguments(text);
  const question = { tool: name, args, draft, replaces, repo_id: draft.repo_id };
  const settled = useDebounced(JSON.stringify({ ...question, role: draft.role ?? undefined }));
  const asked = JSON.parse(settled);
  const query = useQuery({ ...verdictQuery(asked), enabled: !!args && !lacksPattern(asked.draft) });
  const fault = args ? query.error?.message : t("The arguments must be a JSON object.");

  return (
    <section
      aria-label={t("Try it on a call")}
      className="flex flex-col gap-4 *:flex-none max-md:border-t max-md:pt-5 md:border-l md:pl-6"
    >
      <SelectField
        name="sample-tool"
        label={t("Try it on a call")}
        value={name}
        onChange={({ target }) => setChosen(target.value)}
      >
        {tools.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </SelectField>
      <TextareaField
        name="sample-args"
        label={t("Arguments")}
        rows={6}
        spellCheck={false}
        className="font-mono text-sm"
        value={text}
        onChange={({ target }) => setTyped({ ...typed, [name]: target.value })}
      />
      {lacksPattern(draft) ? (
        <p className="text-sm text-faint">{t("Give each pattern, and the verdict shows here.")}</p>
      ) : fault ? (
        <Notice tone="warn">{fault}</Notice>
      ) : (
        query.data && (
          <p role="status" className="flex items-start gap-2 rounded-lg border bg-sunken p-3">
            <Badge tone={EFFECTS[query.data.effect].tone}>{EFFECTS[query.data.effect].label}</Badge>
            <span className="min-w-0 wrap-anywhere">
              {explain(query.data.deciding, query.data.matching)}
              <span className="block text-sm text-faint">{query.data.reason}</span>
            </span>
          </p>
        )
      )}
    </section>
  );
}

/** A new condition starts so, and that is no mistake yet. */
function lacksPattern({ conditions = [] }: RuleInput): boolean {
  return conditions.some(({ match, value }) => match === "glob" && value === "");
}

function explain(deciding: string[], matching: string[]): string {
  if (deciding.includes("draft")) return t("This rule decides the call.");
  if (matching.includes("draft")) return t("This rule matches, but does not decide the call.");
  return t("This rule does not match the call.");
}
