import { expect, test } from "vitest";
import { completeSlash, matching, slashAt } from "./slash";

test("only a first word that is no path is a command", () => {
  const typed = ["/", "/审", "/fix it", "/usr/bin", "see /fix", ""];
  expect(typed.map((text) => slashAt(text, text.length))).toEqual([
    "",
    "审",
    null,
    null,
    null,
    null,
  ]);
  expect([slashAt("/fix it", 2), slashAt("/usr/bin", 2)]).toEqual(["f", null]);
});

test("the closest names come first", () => {
  const commands = ["a-fix", "fix-all", "fix", "test"].map((name) => ({ name }));
  expect(matching(commands, "fix").map(({ name }) => name)).toEqual(["fix", "fix-all", "a-fix"]);
});

test("a pick replaces the whole first word and keeps the rest", () => {
  expect(completeSlash("/fiz the bug", "fix")).toEqual({ text: "/fix the bug", caret: 5 });
});
