import { expect, test } from "vitest";
import type { Blamed } from "./api";
import { blocksOf, linesOf } from "./blocks";

test("lines are counted as git counts them", () => {
  const texts = (content: string) => linesOf(content).map(({ text }) => text);
  expect(texts("a\r\nb\f\u2028c\rd\n\n")).toEqual(["a", "b\f\u2028c\rd", ""]);
  expect(texts("no end")).toEqual(["no end"]);
});

test("neighbours from one commit are one block, and the last is cut at the limit", () => {
  const commits = [{ commit: "a" }, { commit: "b" }] as Blamed[];
  const stretches = [
    { line: 1, lines: 2, commit: "a" },
    { line: 3, lines: 1, commit: "a" },
    { line: 4, lines: 9, commit: "b" },
    { line: 13, lines: 1, commit: "a" },
  ];
  expect(blocksOf({ stretches, commits }, 10)).toEqual([
    { start: 0, end: 3, commit: commits[0] },
    { start: 3, end: 10, commit: commits[1] },
  ]);
});
