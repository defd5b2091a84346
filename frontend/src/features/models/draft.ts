import { Problem } from "@/api/problem";
import type { Model } from "@/api/types";
import { t } from "@/i18n";
import type { Connection, Facts, NewModel, Preset } from "./api";

/** A row of the form. `stored` stands for a value that the server has and never shows. */
export interface Secret {
  row: number;
  name: string;
  value: string;
  stored?: string;
}

export const PRICES = ["input", "output", "cache_read", "cache_write"] as const;
export type Figure = (typeof PRICES)[number] | "context_window" | "max_output_tokens";
export type Figures = Record<Figure, string>;

export interface Draft {
  preset: Preset["id"] | "";
  api: Preset["api"];
  base_url: string;
  keys: Secret[];
  model: string;
  name: string;
  /** Only those that were typed. The others follow the chosen model. */
  figures: Partial<Figures>;
  /** Undefined follows the chosen model too. */
  sees_images?: boolean;
  rating: number;
  reasoning_effort: Model["reasoning_effort"];
  headers: Secret[];
  proxy: string;
  /** Undefined keeps what is stored. */
  proxy_login?: string;
  ca_certificate: string;
  quirks: string;
}

export interface Editing {
  draft: Draft;
  edit(changes: Partial<Draft>): void;
}

const USUAL_OUTPUT = 8192;
let rows = 0;

export function secret(name = "", stored?: string): Secret {
  return { row: rows++, name, value: "", stored };
}

export function draftOf(model?: Model): Draft {
  const quirks = model?.quirks ?? {};
  return {
    preset: model ? (model.preset as Draft["preset"]) : "gateway",
    api: (model?.api ?? "openai-chat") as Draft["api"],
    base_url: model?.base_url ?? "",
    keys: model?.keys.length ? model.keys.map((key) => secret(key.ends_in, key.id)) : [secret()],
    model: model?.model ?? "",
    name: model && model.name !== model.model ? model.name : "",
    figures: {},
    rating: model?.rating ?? 3,
    reasoning_effort: model?.reasoning_effort ?? null,
    headers: model?.header_names.map((name) => secret(name, name)) ?? [],
    proxy: model?.proxy ?? "",
    ca_certificate: model?.ca_certificate ?? "",
    quirks: Object.keys(quirks).length ? JSON.stringify(quirks, null, 2) : "",
  };
}

/** What was typed, else what is saved for this same model, else what is known of it. */
export function figuresOf(draft: Draft, saved?: Model, facts?: Facts): Figures {
  const kept = saved?.model === draft.model.trim() ? saved : undefined;
  const source = kept ?? facts;
  const longest = source?.max_output_tokens;
  const price = (kind: (typeof PRICES)[number]) => source?.prices?.[kind] ?? "";
  const figures = {
    input: price("input"),
    output: price("output"),
    cache_read: price("cache_read"),
    cache_write: price("cache_write"),
    context_window: String(source?.context_window ?? ""),
    // A vendor's far higher limit would only make each call reserve more of a budget.
    max_output_tokens: longest && (kept || longest < USUAL_OUTPUT) ? String(longest) : "",
    ...draft.figures,
  };
  if (draft.api !== "openai-embeddings") return figures;
  // Only its input has a price, and the form asks for no other.
  const unused = { cache_read: "", cache_write: "", max_output_tokens: "" };
  return { ...figures, ...unused, output: figures.input && "0" };
}

export function seesImages(draft: Draft, saved?: Model, facts?: Facts): boolean | undefined {
  return draft.sees_images ?? (saved?.model === draft.model.trim() ? saved : facts)?.sees_images;
}

const isKept = (key: Secret) => Boolean(key.stored && !key.value.trim());

/** In the order that the server will hold them, and so number them in a test. */
export function inSavedOrder(keys: Secret[]): Secret[] {
  const rank = (key: Secret) => (isKept(key) ? 0 : key.value.trim() ? 1 : 2);
  return [...keys].sort((a, b) => rank(a) - rank(b));
}

export function connectionOf(draft: Draft, saved?: Model): Connection {
  const kept = draft.keys.filter(isKept).map((key) => key.stored);
  const headers = draft.headers.filter(({ name, value }) => name.trim() || value.trim());
  return {
    preset: draft.preset,
    api: draft.api,
    base_url: draft.base_url.trim(),
    add_api_keys: draft.keys.map((key) => key.value.trim()).filter(Boolean),
    remove_key_ids: saved?.keys.map((key) => key.id).filter((id) => !kept.includes(id)),
    headers: Object.fromEntries(headers.map(({ name, value }) => [name.trim(), value])),
    proxy: draft.proxy.trim(),
    proxy_login: draft.proxy_login,
    ca_certificate: draft.ca_certificate,
    quirks: readQuirks(draft.quirks),
  };
}

const SCALES: Record<string, number> = { "": 1, k: 1e3, m: 1e6, 万: 1e4 };

/** A count as vendors write it: 131072, 131,072, 128K or 1.5M. Empty is 0, and the rest is NaN. */
export function readTokens(text: string): number {
  const plain = text.replace(/[,\s](?=\d{3}(\D|$))/g, "").trim();
  if (!plain) return 0;
  const [, digits, unit = ""] = /^(\d+|\d*\.\d+(?=\s*[km万]))\s*([km万]?)$/i.exec(plain) ?? [];
  return Math.round(Number(digits) * (SCALES[unit.toLowerCase()] ?? 1));
}

export function bodyOf(draft: Draft, figures: Figures, saved?: Model): NewModel {
  // What is left out of a new model, the server fills in if it can.
  const none = (...names: Figure[]) =>
    saved || names.some((name) => name in draft.figures) ? null : undefined;
  const { input, output, cache_read, cache_write } = figures;
  const tokens = (name: Figure) => {
    const count = readTokens(figures[name]);
    if (Number.isNaN(count)) throw refusal(name, t("Enter a number, such as 131072 or 128K."));
    return count;
  };
  return {
    ...connectionOf(draft, saved),
    model: draft.model.trim(),
    name: draft.name.trim() || draft.model.trim().slice(0, 100),
    context_window: tokens("context_window") || none("context_window"),
    max_output_tokens: tokens("max_output_tokens") || null,
    prices: PRICES.some((kind) => figures[kind])
      ? { input, output, cache_read: cache_read || null, cache_write: cache_write || null }
      : none(...PRICES),
    sees_images: draft.sees_images,
    rating: draft.rating,
    reasoning_effort: draft.reasoning_effort,
  };
}

function readQuirks(text: string): Connection["quirks"] {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    throw refusal("quirks", t("The quirks are not valid JSON."));
  }
}

function refusal(field: string, detail: string): Problem {
  return new Problem(400, "invalid_input", detail, { errors: new Map([[field, detail]]) });
}
