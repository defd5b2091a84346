import { IntlMessageFormat } from "intl-messageformat";
import { Children, type ReactNode } from "react";
import type { Schemas } from "@/api/types";
import { storage } from "@/ui/storage";

export const LANGUAGES = { en: "English", "zh-CN": "简体中文" } as const;
export type Language = keyof typeof LANGUAGES;

const KEY = "countersign:language";
const wanted = storage.getItem(KEY) ?? globalThis.navigator?.language ?? "en";

export const language: Language = wanted.startsWith("zh") ? "zh-CN" : "en";

// Loaded before any module that imports this one runs, so constants may be translated too.
const translations = language === "zh-CN" ? await import("./chinese") : undefined;
const catalog = translations?.default ?? {};
const ICU_SYNTAX = /[{<]|'['}>]/;
const formats = new Map<string, IntlMessageFormat>();

function formatOf(message: string): IntlMessageFormat {
  const format =
    formats.get(message) ?? new IntlMessageFormat(catalog[message] ?? message, language);
  formats.set(message, format);
  return format;
}

/** Translates an ICU message. Its English text is its key, and must be a literal. */
export function t(message: string, values?: Record<string, string | number>): string {
  // Most are plain words, and a page has hundreds to translate before it can draw.
  const text = catalog[message] ?? message;
  return ICU_SYNTAX.test(text) ? String(formatOf(message).format(values)) : text;
}

/** The same for a sentence that holds elements, as values or as `<tags>`. */
export function rich(
  message: string,
  values: Record<string, ReactNode | ((parts: ReactNode[]) => ReactNode)>,
): ReactNode {
  return Children.toArray(formatOf(message).format<ReactNode>(values));
}

/** A server's error, whose `detail` is English, in the reader's language where its code is known. */
export function translateProblem({ code, detail }: Schemas["Failure"], limit?: number): string {
  const wording = translations?.problems[code] ?? "{detail}";
  return wording
    .replace("{limit}", limit?.toLocaleString(language) ?? "")
    .replace("{detail}", () => detail);
}

/** Drafts survive the reload. */
export function setLanguage(choice: Language) {
  storage.setItem(KEY, choice);
  location.reload();
}
