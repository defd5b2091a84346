import { expect, test } from "vitest";
import { daysFrom, isDay } from "./days";

test("a range has each day once, over a leap day and a change of clocks", () => {
  const days = daysFrom("2028-02-28", "2028-04-01");
  expect([days.length, new Set(days).size, days[1]]).toEqual([34, 34, "2028-02-29"]);
  expect(daysFrom("2028-03-02", "2028-03-01")).toEqual([]);
});

test("only a real day is one", () => {
  const texts = ["2026-03-01", "2026-02-30", "0002-03-01", "2026-3-1", "", null];
  expect(texts.filter(isDay)).toEqual(["2026-03-01"]);
});
