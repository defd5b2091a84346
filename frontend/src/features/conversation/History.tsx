import clsx from "clsx";
import { ChevronsDown, ChevronsUp } from "lucide-react";
import { memo, type ReactNode, type RefObject, useLayoutEffect, useRef, useState } from "react";
import { Step } from "@/features/forks/Steps";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { EntryView } from "./Entries";
import { type Entry, indexOfStep } from "./transcript";

/** More than a screen. Drawing thousands of entries at once would take seconds. */
const AT_FIRST = 36;
/** About a screen, while the earlier entries are on their way. */
const MEANWHILE = 18;
const AT_A_TIME = 150;

interface HistoryProps {
  entries: Entry[];
  /** False while earlier entries are on their way. */
  whole: boolean;
  /** The event to show and mark, anew at each `visit`. */
  step: number | undefined;
  visit: string;
  /** Grows each time the reader asks for the latest entries. */
  jumps: number;
  scroller: RefObject<HTMLElement | null>;
  onLeaveBottom(): void;
  /** What follows the last entry. */
  children: ReactNode;
}

/** Draws the entries around the latest or the sought one, and more on request. */
export function History(props: HistoryProps) {
  const { entries, whole, step, visit, jumps, scroller, onLeaveBottom, children } = props;
  const marked = step ? indexOfStep(entries, step) : -1;
  const upTo = (index: number) => (index < entries.length ? index : Number.POSITIVE_INFINITY);
  const around = (index: number) => ({
    from: Math.max(0, index - (whole ? AT_FIRST : MEANWHILE)),
    to: upTo(index + AT_FIRST),
  });
  const [{ from, to }, setRange] = useState(() => around(marked < 0 ? entries.length : marked));
  if (marked >= 0 && (marked < from || marked >= to)) setRange(around(marked));
  // The earlier entries have arrived, and have moved every index.
  const [wasWhole, setWasWhole] = useState(whole);
  if (wasWhole !== whole) {
    setWasWhole(whole);
    setRange(around(marked < 0 ? entries.length : marked));
  }
  const [jumped, setJumped] = useState(jumps);
  if (jumped !== jumps) {
    setJumped(jumps);
    if (to < entries.length) setRange(around(entries.length));
  }

  // biome-ignore lint/correctness/useExhaustiveDependencies: each visit scrolls there again
  useLayoutEffect(() => {
    if (marked < 0) return;
    onLeaveBottom();
    // By the next frame a narrow screen has switched to the conversation.
    const frame = requestAnimationFrame(() => {
      const target = scroller.current?.querySelector<HTMLElement>("[aria-current=step]");
      target?.scrollIntoView({ block: "center" });
      if (!document.activeElement?.matches("textarea")) target?.focus({ preventScroll: true });
    });
    return () => cancelAnimationFrame(frame);
  }, [marked, visit, scroller, onLeaveBottom]);

  const belowTop = useRef<number>(undefined);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it follows each addition at the top
  useLayoutEffect(() => {
    const view = scroller.current;
    if (view && belowTop.current) view.scrollTop = view.scrollHeight - belowTop.current;
    belowTop.current = undefined;
  }, [from, scroller]);

  function showEarlier() {
    const view = scroller.current;
    belowTop.current = view ? view.scrollHeight - view.scrollTop : undefined;
    onLeaveBottom();
    setRange({ from: Math.max(0, from - AT_A_TIME), to });
  }

  function showLater() {
    onLeaveBottom();
    setRange({ from, to: upTo(to + AT_A_TIME) });
  }

  return (
    <>
      {!whole && (
        <Button size="sm" busy className="my-2 self-center">
          {t("Loading the conversation…")}
        </Button>
      )}
      {whole && from > 0 && (
        <Button size="sm" icon={ChevronsUp} className="my-2 self-center" onClick={showEarlier}>
          {t("Show earlier steps ({count, number})", { count: from })}
        </Button>
      )}
      <Stretch entries={entries} from={from} to={to} marked={marked} />
      {to < entries.length ? (
        <Button
          size="sm"
          icon={ChevronsDown}
          className="mt-2 mb-10 self-center"
          onClick={showLater}
        >
          {t("Show later steps ({count, number})", { count: entries.length - to })}
        </Button>
      ) : (
        children
      )}
    </>
  );
}

interface StretchProps {
  entries: Entry[];
  from: number;
  to: number;
  marked: number;
}

const MARK = "-mx-2 rounded-md px-2 ring-2 ring-accent/70 outline-none";

const Stretch = memo(function Stretch({ entries, from, to, marked }: StretchProps) {
  return entries.slice(from, to).map((entry, offset) => {
    const isMarked = from + offset === marked;
    return (
      <div
        key={entry.seq}
        aria-current={isMarked ? "step" : undefined}
        tabIndex={isMarked ? -1 : undefined}
        className={clsx("flow-root", isMarked && MARK)}
      >
        <Step entry={entry}>
          <EntryView entry={entry} />
        </Step>
      </div>
    );
  });
});
