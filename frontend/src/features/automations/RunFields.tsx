import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { profilesQuery } from "@/features/profiles/api";
import { useOptions } from "@/features/routing/options";
import { t } from "@/i18n";
import { FieldRow, type FormValues, SelectField } from "@/ui/Form";
import type { Automation, Kind } from "./api";
import { OVERLAPS } from "./words";

const ROUTE = "route:";

export function readRun({ text }: FormValues) {
  const choice = text("model_id");
  const isRoute = choice.startsWith(ROUTE);
  return {
    profile_id: text("profile_id") || null,
    model_id: isRoute ? null : choice || null,
    route_id: isRoute ? choice.slice(ROUTE.length) : null,
    overlap: text("overlap") as Automation["overlap"],
  };
}

export function RunFields(props: { kind: Kind; repoId?: string; automation?: Automation }) {
  const { kind, repoId, automation } = props;
  const { data: profiles = [] } = useQuery(profilesQuery);
  const models = useOptions(repoId)
    .filter(({ barred }) => !barred)
    .map(({ id, name, line }) => ({ id: line ? ROUTE + id : id, name }));
  return (
    <FieldRow>
      <Choice
        name="profile_id"
        label={t("Profile")}
        none={t("No profile")}
        choices={profiles}
        first={automation?.profile_id}
      />
      <Choice
        name="model_id"
        label={t("Model or route")}
        none={t("The default")}
        choices={models}
        first={automation?.route_id ? ROUTE + automation.route_id : automation?.model_id}
      />
      <SelectField
        key={kind}
        name="overlap"
        label={t("While a run is going")}
        defaultValue={automation?.overlap}
      >
        {kind === "webhook" && <option value="wait">{OVERLAPS.wait}</option>}
        <option value="skip">{OVERLAPS.skip}</option>
        <option value="allow">{OVERLAPS.allow}</option>
      </SelectField>
    </FieldRow>
  );
}

interface ChoiceProps {
  name: string;
  label: string;
  none: string;
  choices: { id: string; name: string }[];
  first?: string | null;
}

/** A choice that has gone, or has not loaded, is not dropped unseen. */
function Choice({ none, choices, first, ...field }: ChoiceProps) {
  const [value, setValue] = useState(first ?? "");
  return (
    <SelectField {...field} value={value} onChange={({ target }) => setValue(target.value)}>
      <option value="">{none}</option>
      {value && !choices.some(({ id }) => id === value) && (
        <option value={value}>{t("Not available")}</option>
      )}
      {choices.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </SelectField>
  );
}
