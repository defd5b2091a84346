import {
  BookOpen,
  ClipboardList,
  Database,
  FileInput,
  FilePen,
  FilePlus,
  FileText,
  FileX,
  Folder,
  Globe,
  GraduationCap,
  ListChecks,
  ListTree,
  type LucideIcon,
  MessageCircleQuestionMark,
  Network,
  NotebookPen,
  NotebookText,
  Paperclip,
  Plug,
  Search,
  SquareTerminal,
  Target,
  Timer,
  TimerOff,
  Wrench,
} from "lucide-react";
import { t } from "@/i18n";

interface Look {
  icon: LucideIcon;
  label: string;
  /** The arguments that say what the call is about. */
  shows: string[];
  joiner?: string;
}

const LOOKS = new Map<string, Look>([
  ["read_file", { icon: FileText, label: t("Read"), shows: ["path"] }],
  ["list_files", { icon: Folder, label: t("List files"), shows: ["path"] }],
  ["search_code", { icon: Search, label: t("Search"), shows: ["query"] }],
  ["outline_file", { icon: ListTree, label: t("Outline"), shows: ["path"] }],
  ["edit_file", { icon: FilePen, label: t("Edit"), shows: ["path"] }],
  ["write_file", { icon: FilePlus, label: t("Write"), shows: ["path"] }],
  ["delete_file", { icon: FileX, label: t("Delete"), shows: ["path"] }],
  ["move_file", { icon: FileInput, label: t("Move"), shows: ["path", "new_path"], joiner: " → " }],
  ["run_command", { icon: SquareTerminal, label: t("Run"), shows: ["name", "args"] }],
  ["shell", { icon: SquareTerminal, label: t("Shell"), shows: ["command"] }],
  ["propose_plan", { icon: ClipboardList, label: t("Propose a plan"), shows: [] }],
  ["update_todos", { icon: ListChecks, label: t("Update the to-do list"), shows: [] }],
  ["ask_user", { icon: MessageCircleQuestionMark, label: t("Ask a question"), shows: [] }],
  ["delegate", { icon: Network, label: t("Send subagents"), shows: [] }],
  ["review_goal", { icon: Target, label: t("Review against the goal"), shows: [] }],
  ["remember", { icon: NotebookPen, label: t("Remember"), shows: ["text"] }],
  ["recall", { icon: NotebookText, label: t("Recall"), shows: ["query"] }],
  ["use_skill", { icon: GraduationCap, label: t("Use skill"), shows: ["name", "file"] }],
  ["job_status", { icon: Timer, label: t("Check job"), shows: ["job"] }],
  ["cancel_job", { icon: TimerOff, label: t("Cancel job"), shows: ["job"] }],
  ["read_attachment", { icon: Paperclip, label: t("Read attachment"), shows: ["find"] }],
  ["search_knowledge", { icon: BookOpen, label: t("Search documents"), shows: ["query"] }],
  ["read_document", { icon: BookOpen, label: t("Read document"), shows: [] }],
  ["web_fetch", { icon: Globe, label: t("Read page"), shows: ["url"] }],
  ["web_search", { icon: Globe, label: t("Search the web"), shows: ["query"] }],
  ["sql_query", { icon: Database, label: t("Query"), shows: ["database", "sql"], joiner: ": " }],
  ["sql_schema", { icon: Database, label: t("Read schema"), shows: ["database", "table"] }],
]);

export const TOOLS = [...LOOKS.keys()];

const MCP_NAME = /^mcp__([a-z0-9-]+)__/;

export const isMcp = (tool: string) => MCP_NAME.test(tool);

/** How a call reads in one line. The arguments are a model's, so any of them may be malformed. */
export function describeCall(tool: string, args: unknown) {
  const unknown: Look = isMcp(tool)
    ? { icon: Plug, label: tool.replace(MCP_NAME, "$1: "), shows: [] }
    : { icon: Wrench, label: tool, shows: [] };
  const { icon, label, shows, joiner = " " } = LOOKS.get(tool) ?? unknown;
  const given = new Map(typeof args === "object" && args !== null ? Object.entries(args) : []);
  const parts = shows.flatMap((name) => given.get(name));
  return { icon, label, subject: parts.filter((part) => typeof part === "string").join(joiner) };
}

/** The arguments as text, with strings unescaped so that code in them can be read. */
export function listArguments(args: unknown): string {
  if (typeof args !== "object" || args === null) return String(args ?? "");
  return Object.entries(args)
    .map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      return text.includes("\n") ? `${name}:\n${text.replace(/^/gm, "  ")}` : `${name}: ${text}`;
    })
    .join("\n");
}
