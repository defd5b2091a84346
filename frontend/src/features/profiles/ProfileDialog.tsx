import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { MODES, type Mode } from "@/features/conferring/ModePicker";
import { policyQuery } from "@/features/policy/api";
import { useOptions } from "@/features/routing/options";
import { t } from "@/i18n";
import { Checkbox, CheckboxGroup } from "@/ui/Checkbox";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { FieldRow, Form, SelectField, TextareaField, TextField } from "@/ui/Form";
import { type Profile, useSaveProfile } from "./api";

const ALL_OF_MCP = "mcp_*";

export function ProfileDialog({ profile, onClose }: { profile?: Profile; onClose(): void }) {
  const save = useSaveProfile(profile?.id);
  const options = useOptions(undefined);
  const builtIn = useQuery(policyQuery).data?.tools.map(({ name }) => name) ?? [];
  const [limited, setLimited] = useState(!!profile?.tools);
  const [modelId, setModelId] = useState(profile?.route_id ?? profile?.model_id ?? "");
  // Saving before the models have loaded must keep the profile's own.
  const kept = { model_id: profile?.model_id, route_id: profile?.route_id };
  const choice = options.find(({ id }) => id === modelId)?.fields ?? kept;
  return (
    <Dialog
      title={profile ? t("Edit {name}", { name: profile.name }) : t("Add a profile")}
      description={t("A profile can only narrow what the policy and a member's rights allow.")}
      onClose={onClose}
    >
      <Form
        error={save.error}
        onSubmit={({ text, list }) =>
          save.mutate(
            {
              name: text("name"),
              description: text("description"),
              instructions: text("instructions"),
              mode: text("mode") as Mode,
              tools: limited ? list("tools") : null,
              ...(modelId && choice),
            },
            { onSuccess: onClose },
          )
        }
        actions={<DialogActions submit={t("Save")} busy={save.isPending} />}
      >
        <TextField
          required
          name="name"
          maxLength={100}
          label={t("Name")}
          defaultValue={profile?.name}
        />
        <TextField
          name="description"
          maxLength={300}
          label={t("Description")}
          defaultValue={profile?.description}
        />
        <TextareaField
          name="instructions"
          rows={5}
          maxLength={16_000}
          label={t("Instructions")}
          hint={t("They are added to the agent's own.")}
          defaultValue={profile?.instructions}
        />
        <FieldRow>
          <SelectField
            name="model_id"
            label={t("Model or route")}
            value={modelId}
            onChange={({ target }) => setModelId(target.value)}
          >
            <option value="">{t("The member's choice")}</option>
            {options.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </SelectField>
          <SelectField name="mode" label={t("Mode")} defaultValue={profile?.mode}>
            {MODES.map(({ value, label }) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </SelectField>
        </FieldRow>
        <Checkbox checked={limited} onChange={({ target }) => setLimited(target.checked)}>
          {t("Give it only some tools")}
        </Checkbox>
        {limited && (
          <CheckboxGroup label={t("Tools")}>
            {[...new Set([...builtIn, ALL_OF_MCP, ...(profile?.tools ?? [])])].map((name) => (
              <Checkbox
                key={name}
                name="tools"
                value={name}
                defaultChecked={profile?.tools?.includes(name)}
              >
                <code className="text-sm">{name}</code>
              </Checkbox>
            ))}
          </CheckboxGroup>
        )}
      </Form>
    </Dialog>
  );
}
