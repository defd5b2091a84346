import clsx from "clsx";
import { diffLines } from "diff";
import { EffectOptions } from "@/features/policy/Matrix";
import { Visible } from "@/features/review/diff/Visible";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Disclosure } from "@/ui/Disclosure";
import { Select } from "@/ui/Form";
import { ErrorNotice } from "@/ui/Notice";
import { type Choice, type Server, type Tool, useSetTools } from "./api";

export function Tools({ server }: { server: Server }) {
  const set = useSetTools(server.id);
  const saving = set.isPending ? set.variables : [];
  return (
    <>
      <ErrorNotice error={set.error} />
      <ul aria-label={t("Tools of {name}", { name: server.name })} className="divide-y border-t">
        {server.tools.map((tool) => (
          <ToolRow
            key={tool.name}
            tool={{ ...tool, ...saving.find(({ name }) => name === tool.name) }}
            onSet={(choice) => set.mutate([choice])}
          />
        ))}
      </ul>
    </>
  );
}

function ToolRow({ tool, onSet }: { tool: Tool; onSet(choice: Choice): void }) {
  const { name, digest, effect, only_reads, remote_name, state } = tool;
  const choice = { name, digest, effect, only_reads };
  return (
    <li aria-label={remote_name} className="flex flex-col gap-1 py-2.5 last:pb-0">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <p className="flex min-w-0 flex-1 basis-full items-center gap-2 sm:basis-48">
          <span className="min-w-0 font-mono text-sm wrap-anywhere">{remote_name}</span>
          {state === "new" && <Badge tone="accent">{t("New")}</Badge>}
          {state === "changed" && <Badge tone="warn">{t("Changed")}</Badge>}
        </p>
        <Checkbox
          checked={only_reads}
          title={t("Then an agent may also call it while it only plans.")}
          onChange={({ target }) => onSet({ ...choice, only_reads: target.checked })}
        >
          <span className="text-sm">{t("Only reads")}</span>
        </Checkbox>
        <Select
          aria-label={t("Calls of {name}", { name: remote_name })}
          className="w-24 text-sm"
          value={effect}
          onChange={({ target }) => onSet({ ...choice, effect: target.value as Tool["effect"] })}
        >
          <EffectOptions />
        </Select>
      </div>
      <p className="line-clamp-2 text-sm text-muted wrap-anywhere">{tool.definition.description}</p>
      <Disclosure summary={tool.reviewed ? t("What changed") : t("Its whole definition")}>
        <Definition tool={tool} />
        {state !== "reviewed" && (
          <Button size="sm" className="w-fit" onClick={() => onSet(choice)}>
            {t("Mark as reviewed")}
          </Button>
        )}
      </Disclosure>
    </li>
  );
}

/** A model reads all of this, so nothing is clipped, and no character can hide. */
function Definition({ tool }: { tool: Tool }) {
  const asText = ({ description, schema }: Tool["definition"]) =>
    `${tool.name}\n\n${description}\n\n${JSON.stringify(schema, null, 2)}\n`;
  const parts = diffLines(asText(tool.reviewed ?? tool.definition), asText(tool.definition));
  const lines = parts.flatMap(({ value, added, removed }) =>
    value
      .slice(0, -1)
      .split("\n")
      .map((text) => ({ text, added, removed })),
  );
  return (
    <pre
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
      tabIndex={0}
      className="max-h-80 overflow-auto rounded-md border bg-sunken py-2 text-sm whitespace-pre-wrap wrap-anywhere"
    >
      {lines.map(({ text, added, removed }, number) => (
        <span
          // biome-ignore lint/suspicious/noArrayIndexKey: the lines of one text never trade places
          key={number}
          className={clsx(
            "block min-h-lh px-2.5",
            added && "bg-good-wash/15",
            removed && "bg-bad/10",
          )}
        >
          {tool.reviewed && (added ? "+ " : removed ? "− " : "  ")}
          <Visible>{text}</Visible>
        </span>
      ))}
    </pre>
  );
}
