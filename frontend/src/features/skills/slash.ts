import type { SlashCommand } from "./api";

/** What is typed of a command's name. Only the first word can be one, and a path is not. */
export function slashAt(text: string, caret: number): string | null {
  if (!/^\/[^\s/]*(\s|$)/.test(text)) return null;
  return text.slice(0, caret).match(/^\/(\S*)$/)?.[1] ?? null;
}

/** The exact name first, then those that begin so, then those that hold it. */
export function matching<Each extends Pick<SlashCommand, "name">>(commands: Each[], typed: string) {
  const place = ({ name }: Each) =>
    name === typed ? 0 : Math.min(name.toLowerCase().indexOf(typed.toLowerCase()), 1) + 1;
  return commands
    .filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase()))
    .sort((a, b) => place(a) - place(b));
}

export function completeSlash(text: string, name: string) {
  const head = `/${name} `;
  return { text: head + text.replace(/^\S* ?/, ""), caret: head.length };
}
