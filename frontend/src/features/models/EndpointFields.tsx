import { useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import type { Model } from "@/api/types";
import { t } from "@/i18n";
import { Button, IconButton } from "@/ui/Button";
import { FieldRow, Input, SelectField, TextField } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { type Preset, presetsQuery } from "./api";
import { type Draft, type Editing, type Secret, secret } from "./draft";

const APIS: Record<Draft["api"], string> = {
  "openai-chat": "Chat Completions",
  "openai-responses": "Responses",
  anthropic: "Anthropic Messages",
  "openai-embeddings": t("Embeddings, for search"),
};

/** A vendor's presets for two APIs are one choice here. */
const vendorOf = (id: string) => id.replace(/-chat$/, "");

export function EndpointFields({ draft, edit, saved }: Editing & { saved?: Model }) {
  const query = useQuery(presetsQuery);
  const ofVendor = query.data?.filter(({ id }) => vendorOf(id) === vendorOf(draft.preset)) ?? [];
  const embeds = draft.api === "openai-embeddings";
  const apis = Object.entries(APIS).filter(
    ([api]) => !saved || (api === "openai-embeddings") === embeds,
  );

  function choose({ id, api, base_url }: Preset) {
    const typed = !query.data?.some((each) => each.base_url === draft.base_url);
    edit({
      preset: id,
      api: embeds ? draft.api : api,
      base_url: typed ? draft.base_url : base_url,
    });
  }

  function chooseApi(api: Draft["api"]) {
    edit({ api, preset: ofVendor.find((each) => each.api === api)?.id ?? draft.preset });
  }

  return (
    <>
      <fieldset className="min-w-0">
        <legend className="mb-1.5 text-sm font-medium">{t("Provider")}</legend>
        <Loaded query={query}>
          {(presets) => (
            <div className="flex flex-wrap gap-1.5">
              {presets
                .filter(({ id }) => vendorOf(id) === id)
                .map((preset) => (
                  <PresetChip
                    key={preset.id}
                    name={preset.id === "gateway" ? t("Another gateway or server") : preset.name}
                    chosen={preset.id === vendorOf(draft.preset)}
                    onChoose={() => choose(preset)}
                  />
                ))}
            </div>
          )}
        </Loaded>
      </fieldset>
      <FieldRow>
        <TextField
          name="base_url"
          label={t("Base URL")}
          type="url"
          placeholder={
            draft.preset.startsWith("azure")
              ? "https://RESOURCE.openai.azure.com/openai/v1"
              : "https://models.example.com/v1"
          }
          value={draft.base_url}
          onChange={(event) => edit({ base_url: event.target.value })}
          required
        />
        <div className="flex sm:w-52">
          <SelectField
            name="api"
            label={t("API")}
            value={draft.api}
            onChange={(event) => chooseApi(event.target.value as Draft["api"])}
          >
            {apis.map(([api, label]) => (
              <option key={api} value={api}>
                {label}
              </option>
            ))}
          </SelectField>
        </div>
      </FieldRow>
      <Keys draft={draft} edit={edit} hint={keyHint(draft, saved, ofVendor[0])} />
    </>
  );
}

function PresetChip(props: { name: string; chosen: boolean; onChoose(): void }) {
  return (
    <label className="relative flex h-8 items-center rounded-md border border-line-strong px-3 font-medium text-muted transition hover:bg-hover has-checked:border-accent has-checked:bg-accent/10 has-checked:text-accent-ink has-focus-visible:ring-2 has-focus-visible:ring-accent/40">
      <input
        type="radio"
        name="preset"
        className="absolute inset-0 cursor-pointer appearance-none outline-none"
        checked={props.chosen}
        onChange={props.onChoose}
      />
      {props.name}
    </label>
  );
}

function Keys({ draft: { keys }, edit, hint }: Editing & { hint: string }) {
  const several = keys.length > 1;
  const set = (next: Secret[]) => edit({ keys: next.length ? next : [secret()] });
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 text-sm font-medium">
        {several ? t("API keys, used in turn") : t("API key")}
      </legend>
      {keys.map((key, at) => {
        const name = several ? t("Key {number}", { number: at + 1 }) : t("API key");
        return (
          <div key={key.row} className="flex items-center gap-1.5">
            {several && (
              <span aria-hidden className="w-4 shrink-0 text-sm text-faint tabular-nums">
                {at + 1}
              </span>
            )}
            <Input
              type="password"
              autoComplete="new-password"
              aria-label={name}
              placeholder={key.stored && `••••••••${key.name}`}
              value={key.value}
              onChange={({ target: { value } }) =>
                set(keys.map((each) => (each === key ? { ...key, value } : each)))
              }
            />
            {(several || key.stored) && (
              <IconButton
                label={t("Remove key {number}", { number: at + 1 })}
                icon={X}
                onClick={() => set(keys.filter((each) => each !== key))}
              />
            )}
          </div>
        );
      })}
      <div className="flex items-center justify-between gap-3">
        <p className="text-sm text-faint">{hint}</p>
        <Button size="sm" variant="ghost" icon={Plus} onClick={() => set([...keys, secret()])}>
          {t("Add another key")}
        </Button>
      </div>
    </fieldset>
  );
}

function keyHint(draft: Draft, saved?: Model, preset?: Preset): string {
  if (!saved?.has_key)
    return preset?.needs_key
      ? t("Stored encrypted and never shown again.")
      : t("Stored encrypted and never shown again. A local server may need none.");
  const places = ["base_url", "proxy", "ca_certificate"] as const;
  if (places.some((place) => draft[place].trim() !== saved[place].trim()))
    return t("The stored key is never sent to a new address. Enter it again.");
  return t("Leave it empty to keep the stored key.");
}
