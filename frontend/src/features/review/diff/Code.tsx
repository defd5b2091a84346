import clsx from "clsx";
import { Ban, MessageSquarePlus } from "lucide-react";
import { memo, useMemo, useState } from "react";
import { t } from "@/i18n";
import type { Line } from "./patch";
import { changedWords, piecesOf, type Token } from "./pieces";
import { Visible } from "./Visible";

const LONGEST_SHOWN = 2000;
const WASHES = { " ": "", "+": "bg-good-wash/10", "-": "bg-bad/8" };
const NUMBER = "w-10 shrink-0 pr-1.5 text-right text-muted select-none @max-md:w-9.5";

interface CodeProps {
  line: Line | undefined;
  /** Which of the line's numbers to show. A unified diff has both. */
  side?: "old" | "new";
  tokens: Token[] | undefined;
  onComment?(line: Line): void;
}

/** One line of code, with its numbers and its sign. */
export const Code = memo(function Code({ line, side, tokens, onComment }: CodeProps) {
  const [whole, setWhole] = useState(false);
  const [pointed, setPointed] = useState(false);
  const words = useMemo(() => (line ? changedWords(line) : []), [line]);
  if (!line) return <div className="min-w-0 flex-1 bg-hover" />;

  const text = whole ? line.text : line.text.slice(0, LONGEST_SHOWN);
  const Text = line.sign === "+" ? "ins" : line.sign === "-" ? "del" : "span";
  return (
    <div
      onPointerEnter={() => setPointed(true)}
      className={clsx("group/line relative flex min-w-0 flex-1", WASHES[line.sign])}
    >
      {!side && <span className={clsx(NUMBER, "@max-md:hidden")}>{line.old}</span>}
      <span className={NUMBER}>{side === "old" ? line.old : line.new}</span>
      <span aria-hidden className="relative w-5 shrink-0 text-center text-muted select-none">
        {line.sign === "-" ? "−" : line.sign}
        {onComment && pointed && (
          <button
            type="button"
            tabIndex={-1}
            title={t("Comment on this line")}
            onClick={() => onComment(line)}
            className="absolute top-0 left-0 hidden size-5 place-items-center rounded bg-accent text-white group-hover/line:grid"
          >
            <MessageSquarePlus className="size-3" />
          </button>
        )}
      </span>
      <Text className="min-w-0 flex-1 pr-2 whitespace-pre-wrap no-underline wrap-anywhere [tab-size:4]">
        {piecesOf(text, tokens ?? [], words).map(({ start, text, color, changed }) => {
          if (!changed && !color) return <Visible key={start}>{text}</Visible>;
          const Word = changed ? "mark" : "span";
          const wash = line.sign === "+" ? "bg-good-wash/20" : "bg-bad/18";
          return (
            <Word
              key={start}
              style={{ color }}
              className={changed ? `text-ink ${wash}` : undefined}
            >
              <Visible>{text}</Visible>
            </Word>
          );
        })}
        {text.length < line.text.length && (
          <button type="button" className="link ml-2 font-sans" onClick={() => setWhole(true)}>
            {t("Show {count, number} more characters", { count: line.text.length - text.length })}
          </button>
        )}
        {line.noNewline && (
          <Ban
            role="img"
            aria-label={t("No newline at the end")}
            className="ml-1 inline size-3 text-bad"
          >
            <title>{t("No newline at the end")}</title>
          </Ban>
        )}
      </Text>
    </div>
  );
});
