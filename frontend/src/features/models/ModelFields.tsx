import { useState } from "react";
import type { Model } from "@/api/types";
import { t } from "@/i18n";
import { Disclosure } from "@/ui/Disclosure";
import { FieldRow, type FormValues, SelectField, TextField } from "@/ui/Form";
import type { NewModel } from "./api";
import { PRESETS } from "./presets";

const PRICES = [
  ["input", t("Input")],
  ["output", t("Output")],
  ["cache_read", t("Cache read")],
  ["cache_write", t("Cache write")],
] as const;

export function readModel(values: FormValues): NewModel {
  const price = (kind: (typeof PRICES)[number][0]) => values.text(`prices.${kind}`);
  return {
    api: "openai-chat",
    name: values.text("name") || values.text("model"),
    base_url: values.text("base_url"),
    model: values.text("model"),
    api_key: values.text("api_key"),
    context_window: Number(values.text("context_window")) || null,
    max_output_tokens: Number(values.text("max_output_tokens")) || null,
    prices: PRICES.some(([kind]) => price(kind))
      ? {
          input: price("input"),
          output: price("output"),
          cache_read: price("cache_read") || undefined,
          cache_write: price("cache_write") || undefined,
        }
      : null,
  };
}

export function ModelFields({ model }: { model?: Model }) {
  const [url, setUrl] = useState(model?.base_url ?? "");
  const preset = PRESETS.find((each) => each.url === url);
  return (
    <>
      <SelectField
        name="preset"
        label={t("Provider")}
        value={preset?.url ?? ""}
        onChange={(event) => setUrl(event.target.value)}
      >
        <option value="">{t("Any OpenAI-compatible server")}</option>
        {PRESETS.map(({ name, url }) => (
          <option key={url} value={url}>
            {name}
          </option>
        ))}
      </SelectField>
      <TextField
        name="base_url"
        label={t("Base URL")}
        type="url"
        placeholder="https://models.example.com/v1"
        value={url}
        onChange={(event) => setUrl(event.target.value)}
        required
      />
      <FieldRow>
        <TextField
          name="model"
          label={t("Model ID")}
          hint={t("As the provider spells it.")}
          defaultValue={model?.model}
          required
        />
        <TextField
          name="name"
          label={t("Display name")}
          hint={t("Optional.")}
          defaultValue={model?.name}
        />
      </FieldRow>
      <TextField
        name="api_key"
        label={t("API key")}
        type="password"
        autoComplete="new-password"
        hint={keyHint(model, url)}
      />
      <Disclosure summary={t("Context window and prices")}>
        <TextField
          name="context_window"
          label={t("Context window, in tokens")}
          inputMode="numeric"
          pattern="[0-9]*"
          defaultValue={model?.context_window ?? ""}
        />
        <FieldRow>
          <TextField
            name="max_output_tokens"
            label={t("Longest reply, in tokens")}
            hint={t("Left empty, 8,192 under a budget.")}
            inputMode="numeric"
            pattern="[0-9]*"
            defaultValue={model?.max_output_tokens ?? ""}
          />
        </FieldRow>
        <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
          {PRICES.map(([kind, label]) => (
            <TextField
              key={kind}
              name={`prices.${kind}`}
              label={label}
              inputMode="decimal"
              defaultValue={model?.prices?.[kind] ?? ""}
            />
          ))}
        </div>
        <p className="-mt-2 text-sm text-faint">
          {t("US dollars per million tokens. Without prices, runs show tokens but no cost.")}
        </p>
      </Disclosure>
    </>
  );
}

function keyHint(model: Model | undefined, url: string): string {
  if (!model?.has_key)
    return t("Stored encrypted and never shown again. A local server may need none.");
  if (url !== model.base_url)
    return t("The stored key is never sent to a new address. Enter it again.");
  return t("Leave it empty to keep the stored key.");
}
