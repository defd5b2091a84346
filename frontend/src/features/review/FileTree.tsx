import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { Check, ChevronRight, File, FileMinus, FilePlus, FileSymlink } from "lucide-react";
import { type KeyboardEvent, memo, useCallback, useEffect, useMemo, useRef, useState } from "react";
import type { ChangedFile } from "@/api/types";
import { t } from "@/i18n";
import { Visible } from "./diff/Visible";
import { hunksOf } from "./hunks";
import { LineCounts } from "./LineCounts";
import { entriesOf } from "./tree";

const ITEM =
  "absolute flex h-6.5 w-full items-center gap-1.5 rounded-md pr-1.5 text-left -outline-offset-2 hover:bg-hover";
const ICONS = { added: FilePlus, deleted: FileMinus, renamed: FileSymlink, modified: File };
const ITEM_HEIGHT = 26;
/** A change of ordinary size has its whole tree in the page. */
const OVERSCAN = 40;
const place = (top: number, depth: number) => ({ top, paddingLeft: 6 + depth * 12 });

interface FileTreeProps {
  files: ChangedFile[];
  current: string | undefined;
  isViewed(file: ChangedFile): boolean;
  onOpen(file: ChangedFile): void;
}

/** One stop for Tab, however long it is. The arrows move within it. */
function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const side = ({ ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" } as const)[
    event.key as "ArrowDown"
  ];
  const next = side && (event.target as HTMLElement)[side];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}

export const FileTree = memo(function FileTree({
  files,
  current,
  isViewed,
  onOpen,
}: FileTreeProps) {
  const [closed, setClosed] = useState(new Set<string>());
  const entries = useMemo(() => entriesOf(files, closed), [files, closed]);
  const stop = Math.max(
    0,
    entries.findIndex(({ file }) => file && file.id === current),
  );
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ITEM_HEIGHT,
    overscan: OVERSCAN,
    rangeExtractor: useCallback(
      (range: Range) => [...new Set([...defaultRangeExtractor(range), stop])].sort((a, b) => a - b),
      [stop],
    ),
  });
  const toggle = (path: string) =>
    setClosed(
      (all) => new Set(all.has(path) ? [...all].filter((each) => each !== path) : [...all, path]),
    );
  return (
    <nav
      ref={scroller}
      aria-label={t("Changed files")}
      onKeyDown={moveFocus}
      className="h-full overflow-y-auto p-1.5 contain-strict"
    >
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const entry = entries[index];
          if (!entry) return null;
          return entry.file ? (
            <FileItem
              key={entry.file.id}
              file={entry.file}
              name={entry.name}
              top={start}
              depth={entry.depth}
              viewed={isViewed(entry.file)}
              current={entry.file.id === current}
              stop={index === stop}
              onOpen={onOpen}
            />
          ) : (
            <button
              key={entry.path}
              type="button"
              tabIndex={index === stop ? 0 : -1}
              aria-expanded={!closed.has(entry.path)}
              style={place(start, entry.depth)}
              className={clsx(ITEM, "text-muted")}
              onClick={() => toggle(entry.path)}
            >
              <ChevronRight
                aria-hidden
                className={clsx("size-3.5 shrink-0", !closed.has(entry.path) && "rotate-90")}
              />
              <span className="truncate">
                <Visible>{entry.name}</Visible>
              </span>
            </button>
          );
        })}
      </div>
    </nav>
  );
});

interface FileItemProps {
  file: ChangedFile;
  name: string;
  top: number;
  depth: number;
  viewed: boolean;
  current: boolean;
  stop: boolean;
  onOpen(file: ChangedFile): void;
}

const FileItem = memo(function FileItem({
  file,
  name,
  top,
  depth,
  viewed,
  current,
  stop,
  onOpen,
}: FileItemProps) {
  const element = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (current) element.current?.scrollIntoView({ block: "nearest" });
  }, [current]);
  const Icon = viewed ? Check : ICONS[file.status];
  const count = hunksOf([file], "pending").length;
  return (
    <button
      ref={element}
      type="button"
      tabIndex={stop ? 0 : -1}
      aria-current={current}
      title={`${file.path}\n${t("{count} to review", { count })}`}
      style={place(top, depth)}
      className={clsx(
        ITEM,
        "aria-[current=true]:bg-hover",
        (viewed || count === 0) && "text-muted",
      )}
      onClick={() => onOpen(file)}
    >
      <Icon
        aria-hidden
        className={clsx("size-3.5 shrink-0", viewed ? "text-good" : "text-faint")}
      />
      <span className="min-w-0 flex-1 truncate">
        <Visible>{name}</Visible>
      </span>
      <LineCounts hunks={file.hunks} />
      <span
        aria-hidden
        className={clsx("size-1.5 shrink-0 rounded-full", count > 0 && "bg-accent")}
      />
    </button>
  );
});
