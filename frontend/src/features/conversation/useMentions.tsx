import { keepPreviousData, type UseQueryOptions, useQuery } from "@tanstack/react-query";
import { type ComponentProps, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { PathLabel } from "@/features/files/PathLabel";
import type { CommandsQuery } from "@/features/skills/api";
import { CommandLabel } from "@/features/skills/CommandLabel";
import { completeSlash, matching, slashAt } from "@/features/skills/slash";
import { t } from "@/i18n";
import { isSendKey } from "@/ui/keys";
import { useDebounced } from "@/ui/useDebounced";
import { useDraft } from "@/ui/useDraft";
import { complete, mentionAt, rememberPicks } from "./mentions";

export type PathFinder = (query: string) => UseQueryOptions<string[], Error, string[], string[]>;

const MOST_SHOWN = 8;

/**
 * Offers files while an `@` is typed in a draft, and commands after a `/` at its start.
 * `field` goes on its textarea, `list` beside it.
 */
export function useMentions(
  draftKey: string,
  find: PathFinder,
  commandsQuery: CommandsQuery,
  side: "above" | "below",
) {
  const [text, setText] = useDraft(draftKey);
  const [id, box] = [useId(), useRef<HTMLTextAreaElement>(null)];
  const [caret, setCaret] = useState<number | null>(null);
  const caretDue = useRef(0);
  const [dismissed, setDismissed] = useState<number>();
  const [cursor, setCursor] = useState({ query: "", index: 0 });
  const slash = caret === null ? null : slashAt(text, caret);
  const named = caret === null ? null : mentionAt(text, caret);
  const typed = slash === null ? named : { start: 0, query: slash };
  if (!typed && dismissed !== undefined) setDismissed(undefined);
  const mention = typed?.start === dismissed ? null : typed;

  const forFiles = slash === null;
  const sought = useDebounced((forFiles && mention?.query) || "", 80);
  const found = useQuery({
    ...find(sought),
    enabled: !!mention && forFiles,
    placeholderData: keepPreviousData,
  });
  const known = useQuery({ ...commandsQuery, enabled: !!mention && !forFiles });
  const choices = forFiles
    ? found.data?.map((path) => ({ value: path, label: <PathLabel path={path} /> }))
    : matching(known.data?.results ?? [], slash).map((command) => ({
        value: command.name,
        label: <CommandLabel command={command} />,
      }));
  const shown = (mention && choices?.slice(0, MOST_SHOWN)) || [];
  const query = slash ?? sought;
  const settled = forFiles
    ? sought === mention?.query && !found.isPlaceholderData && !found.isPending
    : !known.isPending;
  const index = cursor.query === query ? Math.max(Math.min(cursor.index, shown.length - 1), 0) : 0;

  function pick(value: string | undefined) {
    if (!mention || !value) return;
    const next = forFiles ? complete(text, mention, value) : completeSlash(text, value);
    rememberPicks(draftKey, next.text, forFiles ? [value] : []);
    setText(next.text);
    setCaret(next.caret);
    caretDue.current = next.caret;
  }

  useLayoutEffect(() => {
    if (caretDue.current) box.current?.setSelectionRange(caretDue.current, caretDue.current);
    caretDue.current = 0;
  });

  // Enter may outrun the search. It then picks from the answer, not from the older list.
  const [pickDue, setPickDue] = useState(false);
  useEffect(() => {
    if (!pickDue || (mention && !settled)) return;
    setPickDue(false);
    pick(shown[index]?.value);
  });

  const field: ComponentProps<"textarea"> = {
    ref: box,
    "aria-autocomplete": "list",
    "aria-controls": shown.length > 0 ? id : undefined,
    "aria-activedescendant": shown.length > 0 ? `${id}-${index}` : undefined,
    onInput: (event) => setCaret(event.currentTarget.selectionStart),
    onSelect: (event) => setCaret(event.currentTarget.selectionStart),
    onBlur: () => setCaret(null),
    onKeyDown(event) {
      if (!mention || event.nativeEvent.isComposing) return;
      const move = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
      const picks = isSendKey(event) || (event.key === "Tab" && !event.shiftKey);
      if (event.key === "Escape") setDismissed(mention.start);
      else if (move && shown.length > 0) setCursor({ query, index: (index + move) % shown.length });
      else if (picks && !settled) setPickDue(true);
      else if (picks && shown.length > 0) pick(shown[index]?.value);
      else return;
      event.preventDefault();
    },
  };

  const place = side === "above" ? "bottom-full mb-1.5" : "top-full mt-1.5";
  const nothing = forFiles
    ? t("No file has such a name.")
    : t("No templates or skills yet. Add them in the Library.");
  // A word that names no command may be the start of a path, and is no fault.
  const list = mention && (!slash || shown.length > 0) && (
    <div
      className={`absolute inset-x-0 z-30 rounded-lg border bg-raised p-1 shadow-float ${place}`}
    >
      {shown.length > 0 ? (
        <div
          role="listbox"
          id={id}
          aria-label={forFiles ? t("Files to mention") : t("Templates and skills")}
        >
          {shown.map(({ value, label }, at) => (
            <div
              key={value}
              id={`${id}-${at}`}
              role="option"
              tabIndex={-1}
              aria-selected={at === index}
              className="flex h-8 cursor-default items-center rounded-md px-2 hover:bg-hover aria-selected:bg-hover"
              onMouseDown={(event) => {
                event.preventDefault(); // the box keeps the focus
                pick(value);
              }}
            >
              {label}
            </div>
          ))}
        </div>
      ) : (
        <p role="status" className="px-2 py-1.5 text-muted">
          {(forFiles ? found : known).error?.message ?? (settled ? nothing : t("Searching…"))}
        </p>
      )}
    </div>
  );
  return { field, list, focus: () => box.current?.focus() };
}
