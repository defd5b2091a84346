import { expect, test } from "vitest";
import type { Model } from "@/api/types";
import type { Facts } from "./api";
import { bodyOf, connectionOf, draftOf, figuresOf, inSavedOrder, readTokens } from "./draft";

const SAVED = {
  model: "old",
  prices: { input: "1", output: "2" },
  keys: ["a", "b", "c"].map((id) => ({ id, ends_in: id })),
  header_names: ["X-Team"],
} as Model;
const FACTS = { context_window: 9000, prices: { input: "3", output: "0" } } as Facts;

test("prices follow the chosen model, unless they were typed", () => {
  const draft = draftOf(SAVED);
  expect(figuresOf(draft, SAVED, FACTS).input).toBe("1");
  expect(figuresOf({ ...draft, model: "new" }, SAVED, FACTS).input).toBe("3");
  expect(figuresOf({ ...draft, model: "new" }, SAVED).input).toBe("");
  expect(figuresOf({ ...draft, figures: { input: "7" } }, undefined, FACTS).input).toBe("7");
});

test("an unknown price is left to the server, a cleared one is none, and zero is zero", () => {
  const draft = draftOf();
  const cleared = { ...draft, figures: { input: "", output: "" } };
  expect(bodyOf(draft, figuresOf(draft)).prices).toBeUndefined();
  expect(bodyOf(cleared, figuresOf(cleared, undefined, FACTS)).prices).toBeNull();
  expect(bodyOf(draft, figuresOf(draft, undefined, FACTS)).prices?.output).toBe("0");
});

test.each([
  ["131072", 131_072],
  [" 131,072 ", 131_072],
  ["1 000 000", 1_000_000],
  ["128k", 128_000],
  ["1.5 M", 1_500_000],
  ["3.2万", 32_000],
  ["", 0],
  ["128.000", Number.NaN],
  ["1,5M", Number.NaN],
  ["large", Number.NaN],
])("a window of %j is %d tokens", (text, tokens) => expect(readTokens(text)).toBe(tokens));

test("a window is sent as a number, or refused", () => {
  const body = (context_window: string) => {
    const draft = { ...draftOf(), figures: { context_window } };
    return bodyOf(draft, figuresOf(draft));
  };
  expect(body("128K").context_window).toBe(128_000);
  expect(() => body("large")).toThrow("Enter a number");
});

test("an embeddings model needs only the price of its input", () => {
  const draft = { ...draftOf(), api: "openai-embeddings" as const, figures: { input: "0.02" } };
  expect(bodyOf(draft, figuresOf(draft)).prices).toMatchObject({ input: "0.02", output: "0" });
});

test("a stored key is replaced by typing over it, and removed with its row", () => {
  const draft = draftOf(SAVED);
  draft.keys = draft.keys.slice(0, 2).map((key, at) => (at ? key : { ...key, value: " new " }));
  expect(connectionOf(draft, SAVED)).toMatchObject({
    add_api_keys: ["new"],
    remove_key_ids: ["a", "c"],
    headers: { "X-Team": "" },
  });
  expect(inSavedOrder(draft.keys).map((key) => key.stored)).toEqual(["b", "a"]);
});
