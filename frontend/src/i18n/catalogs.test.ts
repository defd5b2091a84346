import { IntlMessageFormat } from "intl-messageformat";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import chinese from "./chinese";

const sources = import.meta.glob<string>(["../**/*.{ts,tsx}", "!**/*.{test,generated}.*"], {
  eager: true,
  query: "?raw",
  import: "default",
});
const catalogs = import.meta.glob<Record<string, string>>("../**/zh-CN.json", {
  eager: true,
  import: "default",
});

const SHOWN_ATTRIBUTES = /^(aria-label|alt|label|title|description|hint|submit|confirm)$/;
const folderOf = (path: string) => path.match(/^\.\.\/(features\/)?[^/]+/)?.[0] ?? "";

/** The messages of a folder, and the words that it shows without translating them. */
function scan(folder: string) {
  const messages = new Set<string>();
  const bare: string[] = [];
  const visit = (node: ts.Node) => {
    if (ts.isCallExpression(node) && ["t", "rich"].includes(node.expression.getText())) {
      const [message] = node.arguments;
      if (message && ts.isStringLiteralLike(message)) messages.add(message.text);
      else bare.push(node.getText());
    }
    if (ts.isJsxText(node) && /[a-z]{2}/i.test(node.text)) bare.push(node.text.trim());
    if (ts.isJsxAttribute(node) && SHOWN_ATTRIBUTES.test(node.name.getText())) {
      const value = node.initializer;
      if (value && ts.isStringLiteral(value) && value.text) bare.push(value.text);
    }
    // A name of one word may be a brand's.
    if (ts.isPropertyAssignment(node) && SHOWN_ATTRIBUTES.test(node.name.getText())) {
      const value = node.initializer;
      if (ts.isStringLiteral(value) && / [a-z]/.test(value.text)) bare.push(value.text);
    }
    node.forEachChild(visit);
  };
  for (const [path, source] of Object.entries(sources)) {
    if (folderOf(path) === folder) {
      visit(ts.createSourceFile(path, source, ts.ScriptTarget.Latest, true));
    }
  }
  return { messages, bare };
}

/** The names of the values and tags that a message takes. */
function slots(message: string): string[] {
  const tree = JSON.stringify(new IntlMessageFormat(message).getAst());
  return [...new Set(tree.match(/"type":[1-68],"value":"\w+"/g)?.map((s) => s.slice(18)))].sort();
}

const folders = [...new Set(Object.keys({ ...sources, ...catalogs }).map(folderOf))];

describe.each(folders)("%s", (folder) => {
  const { messages, bare } = scan(folder);
  const catalog = catalogs[`${folder}/zh-CN.json`] ?? {};

  test("shows no untranslated words", () => expect(bare).toEqual([]));

  test("has a translation of each message, and of nothing else", () => {
    expect(Object.keys(catalog).sort()).toEqual([...messages].sort());
  });

  test("keeps each message's values, and agrees with the other folders", () => {
    for (const [english, translation] of Object.entries(catalog)) {
      expect(slots(translation), english).toEqual(slots(english));
      expect(translation, english).toBe(chinese[english]);
    }
  });
});
