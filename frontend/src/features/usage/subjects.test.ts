import { expect, test } from "vitest";
import type { UsageRow } from "./api";
import { nameOf } from "./subjects";

test("a model that was tested before it was saved has a name", () => {
  expect(nameOf("model", { model: "gpt-5" } as UsageRow)).toBe("gpt-5");
});
