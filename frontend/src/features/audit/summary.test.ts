import { expect, test } from "vitest";
import type { AuditRecord } from "@/api/types";
import { summarise } from "./summary";

const CALL = { iteration: 2, milliseconds: 1234, input_tokens: 100, output_tokens: 10 };

test.each<[string, string | null, AuditRecord["detail"]]>([
  ["read_file a.py", "read_file", { args: { path: "a.py" }, ok: true }],
  [
    "read_file a.py · path denied",
    "read_file",
    { args: { path: "a.py" }, ok: false, code: "path_denied" },
  ],
  ["run_command · exit code 0", "run_command", { exit_code: 0, ok: true }],
  ["edit_file · failed", "edit_file", { args: "{not json", ok: false }],
  ["coder · step 2 · 110 tokens · 1.2 s", null, { model: "coder", ...CALL }],
  [
    "step 1 · 2 messages sent",
    null,
    { model: "scripted", scripted: true, iteration: 1, messages: 2 },
  ],
  ["AGENTS.md", null, { files_read: ["AGENTS.md"] }],
  ["0123456 · Fix add", null, { commit: "0123456789", message: "Fix add\n\nIt subtracted." }],
  ["1 hunk accepted", null, { decision: "accepted", hunks: [{}] }],
  ["read_file", "read_file", null],
  ["", null, { prompt: 7, files_read: null }],
])("a record reads as %j", (line, tool, detail) => {
  expect(summarise({ tool, detail })).toBe(line);
});

test("a resumption reads as its cause", () => {
  const record = { type: "agent.resume", tool: null, detail: { cause: "outage" } };
  expect(summarise(record)).toBe("Resumed after an outage");
});
