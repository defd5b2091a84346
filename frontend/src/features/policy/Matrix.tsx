import clsx from "clsx";
import type { Role } from "@/api/types";
import { ROLE_NAMES } from "@/features/auth/roles";
import { t } from "@/i18n";
import { Select } from "@/ui/Form";
import { ErrorNotice } from "@/ui/Notice";
import { CARD, Section } from "@/ui/Page";
import { type Effect, type Policy, useUpdatePolicy } from "./api";
import { EFFECTS } from "./words";

const TINTS: Record<Effect, string> = { allow: "text-muted", ask: "text-warn", deny: "text-bad" };
const WAITS = [300, 3600, 8 * 3600, 24 * 3600, 7 * 24 * 3600];

function describeWait(seconds: number): string {
  if (seconds % 3600 === 0)
    return t("{count, plural, one {# hour} other {# hours}}", { count: seconds / 3600 });
  return t("{count, plural, one {# minute} other {# minutes}}", { count: seconds / 60 });
}

export function Matrix({ policy }: { policy: Policy }) {
  const update = useUpdatePolicy();
  const roles = Object.keys(policy.matrix) as Role[];
  const builtIn = policy.tools.filter(({ name }) =>
    roles.some((role) => policy.matrix[role]?.[name]),
  );
  const saving = update.isPending ? update.variables : undefined;
  return (
    <Section title={t("Tools by role")} description={t("A change binds running agents at once.")}>
      <ErrorNotice error={update.error} />
      <div className={clsx(CARD, "overflow-x-auto")}>
        <table className="w-full text-sm">
          <thead>
            <tr className="border-b text-left text-faint *:py-2 *:pr-1.5 *:font-medium">
              <th className="pl-3">{t("Tool")}</th>
              {roles.map((role) => (
                <th key={role} className="w-19 sm:w-32">
                  {ROLE_NAMES[role]}
                </th>
              ))}
            </tr>
          </thead>
          <tbody className="divide-y">
            {builtIn.map(({ name }) => (
              <tr key={name} className="*:py-1 *:pr-1.5">
                <th scope="row" className="pl-3 text-left font-mono font-normal max-sm:text-xs">
                  {name}
                </th>
                {roles.map((role) => {
                  const effect = saving?.matrix?.[role]?.[name] ?? policy.matrix[role]?.[name];
                  return (
                    <td key={role}>
                      <Select
                        aria-label={`${name}, ${ROLE_NAMES[role]}`}
                        className={clsx("min-w-19", effect && TINTS[effect])}
                        value={effect}
                        onChange={({ target }) =>
                          update.mutate({ matrix: { [role]: { [name]: target.value as Effect } } })
                        }
                      >
                        <EffectOptions />
                      </Select>
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="flex flex-wrap items-center gap-2 text-muted">
        <label htmlFor="approval-wait">
          {t("An approval that nobody answers is denied after")}
        </label>
        <Select
          id="approval-wait"
          className="w-32 text-ink"
          value={saving?.approval_seconds ?? policy.approval_seconds}
          onChange={({ target }) => update.mutate({ approval_seconds: Number(target.value) })}
        >
          {[...new Set([...WAITS, policy.approval_seconds])].map((seconds) => (
            <option key={seconds} value={seconds}>
              {describeWait(seconds)}
            </option>
          ))}
        </Select>
      </div>
    </Section>
  );
}

export function EffectOptions({ without }: { without?: Effect }) {
  return Object.entries(EFFECTS)
    .filter(([effect]) => effect !== without)
    .map(([effect, { label }]) => (
      <option key={effect} value={effect}>
        {label}
      </option>
    ));
}
