import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, type RefObject, useCallback, useLayoutEffect, useRef } from "react";
import { t } from "@/i18n";
import type { Cursor, Span } from "./cursor";
import type { Row } from "./rows";

const HEADER_HEIGHT = 36;
const LINE_HEIGHT = 20;
/** Rows kept on either side of the anchor, for the frame before the scroll position catches up. */
const NEIGHBOURS = 6;

function estimate(row: Row | undefined): number {
  if (row?.kind !== "lines") return row?.kind === "gap" ? 25 : HEADER_HEIGHT;
  return (row.opensHunk ? HEADER_HEIGHT : 0) + row.strips.length * LINE_HEIGHT;
}

function reveal(scroller: HTMLElement, cursor: Cursor) {
  const target = scroller.querySelector<HTMLElement>("[data-cursor]");
  if (!cursor.reveal || !target) return;
  const view = scroller.getBoundingClientRect();
  const box = target.getBoundingClientRect();
  const inView = box.top >= view.top + HEADER_HEIGHT && box.bottom <= view.bottom;
  if (cursor.reveal === "top" || (cursor.reveal === "nearest" && !inView)) {
    target.scrollIntoView({ block: cursor.strip === undefined ? "start" : "nearest" });
  }
  if (!target.contains(document.activeElement)) target.focus({ preventScroll: true });
}

interface DiffListProps {
  rows: Row[];
  indexes: Map<string, number>;
  cursor: Cursor | undefined;
  /** Until then, only what is on screen is drawn. */
  painted: boolean;
  /** Kept up to date as it scrolls. */
  screen: RefObject<Span>;
  drawRow(row: Row, onScreen: boolean, cursor: Cursor | undefined): ReactNode;
  drawPinned(row: Row): ReactNode;
}

/** Draws the rows that are near the screen. The one being read stays put, whatever comes or goes. */
export function DiffList({
  rows,
  indexes,
  cursor,
  painted,
  screen,
  drawRow,
  drawPinned,
}: DiffListProps) {
  const scroller = useRef<HTMLElement>(null);
  const anchors = useRef({ rows, places: [] as { key: string; start: number }[] });
  const revealed = useRef(cursor);
  const cursorAt = cursor && indexes.get(cursor.key);

  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => estimate(rows[index]),
    overscan: painted ? 3 : 0,
    rangeExtractor(range) {
      const wanted = new Set(defaultRangeExtractor(range));
      const [anchor] = anchors.current.places.flatMap(({ key }) => indexes.get(key) ?? []);
      if (anchors.current.rows !== rows && anchor !== undefined) {
        for (let at = anchor - NEIGHBOURS; at <= anchor + NEIGHBOURS; at++) wanted.add(at);
      }
      // It holds the focus, and perhaps a comment that is being typed.
      if (cursorAt !== undefined) wanted.add(cursorAt);
      return [...wanted].filter((at) => at >= 0 && at < rows.length).sort((a, b) => a - b);
    },
  });
  list.shouldAdjustScrollPositionOnItemSizeChange = () => false;
  const items = list.getVirtualItems();
  const { startIndex = 0, endIndex = -1 } = list.range ?? {};

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.clientHeight) return;
    const before = anchors.current;
    // At the very top, rows that are only being measured push the rest down as on any page.
    if (before.rows !== rows || element.scrollTop > 0) {
      const [moved] = before.places.flatMap(({ key, start }) =>
        items.filter((item) => item.key === key).map((item) => item.start - start),
      );
      if (moved) element.scrollTop += moved;
    }
    if (cursor && cursor !== revealed.current) reveal(element, cursor);
    revealed.current = cursor;
    const { scrollTop, clientHeight } = element;
    const shown = items.filter(
      ({ start, end }) => end > scrollTop && start < scrollTop + clientHeight,
    );
    const eye = scrollTop + clientHeight / 3;
    const distance = ({ index, start, end }: (typeof items)[number]) =>
      index === cursorAt ? -1 : Math.max(start - eye, eye - end, 0);
    screen.current = { first: shown[0]?.index ?? 0, last: shown.at(-1)?.index ?? 0 };
    shown.sort((a, b) => distance(a) - distance(b));
    anchors.current = {
      rows,
      places: shown.map(({ key, start }) => ({ key: String(key), start })),
    };
  });

  const first = rows[startIndex];
  return (
    <div className="relative min-h-0 min-w-0 flex-1 bg-surface">
      <section
        ref={scroller}
        aria-label={t("Diff")}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        className="absolute inset-0 overflow-y-auto contain-strict -outline-offset-2 [overflow-anchor:none]"
      >
        {first && (list.scrollOffset ?? 0) > 0 && (
          <div className="sticky top-0 z-10 h-0">{drawPinned(first)}</div>
        )}
        {/* The room at the end lets any row reach the top, and stay there as rows arrive above it. */}
        <div className="relative" style={{ height: `calc(${list.getTotalSize() - 80}px + 100%)` }}>
          {items.map(({ key, index, start }) => (
            <div
              key={key}
              ref={list.measureElement}
              data-index={index}
              className="absolute inset-x-0 top-0"
              style={{ transform: `translateY(${start}px)` }}
            >
              {rows[index] &&
                drawRow(
                  rows[index],
                  index >= startIndex && index <= endIndex,
                  index === cursorAt ? cursor : undefined,
                )}
            </div>
          ))}
        </div>
      </section>
    </div>
  );
}
