import { describe, expect, it, vi } from "vitest";
import { allPages } from "./paging";
import { fieldErrors, parseProblem } from "./problem";

describe("parseProblem", () => {
  it("keeps the server's words, code and extra members", () => {
    const problem = parseProblem(409, { code: "merge_conflict", detail: "Moved.", paths: ["a"] });
    expect([problem.status, problem.code, problem.message]).toEqual([
      409,
      "merge_conflict",
      "Moved.",
    ]);
    expect(problem.extra.paths).toEqual(["a"]);
  });

  it("reads allauth's list of errors", () => {
    expect(parseProblem(400, { errors: [{ message: "Wrong." }] }).message).toBe("Wrong.");
  });

  it.each(["<html>Bad Gateway</html>", null, undefined])("gives advice in place of %j", (body) => {
    expect(parseProblem(502, body).message).toContain("answered 502. Try again");
  });
});

describe("fieldErrors", () => {
  it("names nested fields as the form does", () => {
    const errors = { name: ["Taken.", "Too long."], "prices.input": ["Not a number."] };
    expect([...fieldErrors(parseProblem(400, { code: "invalid", detail: "No.", errors }))]).toEqual(
      [
        ["name", "Taken. Too long."],
        ["prices.input", "Not a number."],
      ],
    );
  });
});

describe("in Chinese", () => {
  it("words a field's error by its code, keeps the server's otherwise, and names a limit", async () => {
    vi.resetModules();
    vi.stubGlobal("navigator", { language: "zh-CN" });
    const chinese = await import("./problem");
    vi.unstubAllGlobals();
    const problem = chinese.parseProblem(400, {
      code: "invalid_input",
      detail: "English.",
      errors: { name: ["必填。"], expires_at: ["English."] },
      error_codes: { name: ["required"], expires_at: ["invalid_expiry"] },
    });
    const shown = [...chinese.fieldErrors(problem).values()];
    expect(shown).toEqual(["必填。", "请填写未来十年内的时间。"]);
    expect(problem.message).not.toContain("English");
    const full = { code: "too_many_teams", detail: "English.", limit: 1000 };
    expect(chinese.parseProblem(429, full).message).toContain("1,000 个团队");
  });
});

describe("allPages", () => {
  it("follows each cursor to the end", async () => {
    const items = await allPages(async ({ cursor }) =>
      cursor === "a=" ? { results: [3], next: null } : { results: [1, 2], next: "/x?cursor=a%3D" },
    );
    expect(items).toEqual([1, 2, 3]);
  });
});
