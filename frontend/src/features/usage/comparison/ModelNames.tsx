import { t } from "@/i18n";
import { Checkbox } from "@/ui/Checkbox";
import { SelectField } from "@/ui/Form";
import { joinList } from "@/ui/format";
import type { Comparison } from "./api";
import type { Asking } from "./Questions";

const MOST_SHOWN = 30;

/** Pairs the file's models with ours, where their names did not. */
export function ModelNames({ comparison, reading, answer }: Asking & { comparison: Comparison }) {
  const { models, our_models, left_out } = comparison;
  const aliases = reading.alias ?? [];
  const isOf = (theirs: string) => (alias: string) =>
    alias.slice(0, alias.lastIndexOf("=")) === theirs;
  const open = models.filter(({ theirs, ours }) => !ours || aliases.some(isOf(theirs)));
  const pair = (theirs: string, ours: string) => {
    const others = aliases.filter((alias) => !isOf(theirs)(alias));
    answer({ alias: ours ? [...others, `${theirs}=${ours}`] : others });
  };
  return (
    <>
      {(left_out.length > 0 || reading.all_models) && (
        <Checkbox
          checked={reading.all_models ?? false}
          aside={joinList(left_out)}
          onChange={({ target }) => answer({ all_models: target.checked })}
        >
          {t("Also show our models that the file does not name")}
        </Checkbox>
      )}
      {open.length > 0 && our_models.length > 0 && (
        <div className="grid gap-4 wrap-anywhere sm:grid-cols-2 lg:grid-cols-3">
          {open.slice(0, MOST_SHOWN).map(({ theirs, ours }) => (
            <SelectField
              key={theirs}
              name="alias"
              label={t("Our name for {model}", { model: theirs })}
              value={ours ?? ""}
              onChange={({ target }) => pair(theirs, target.value)}
            >
              <option value="">{t("None of ours")}</option>
              {our_models.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </SelectField>
          ))}
        </div>
      )}
    </>
  );
}
