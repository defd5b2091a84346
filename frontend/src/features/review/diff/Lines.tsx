import clsx from "clsx";
import { Fragment, memo, useCallback } from "react";
import { t } from "@/i18n";
import { Thread } from "../comments/Thread";
import { Conflict } from "../commit/Conflict";
import { useReview } from "../context";
import { Binary } from "./Binary";
import { Code } from "./Code";
import type { Cursor } from "./cursor";
import { HunkHeader, labelOf } from "./HunkHeader";
import type { Line } from "./patch";
import type { LinesRow } from "./rows";
import { useSyntax } from "./syntax";

interface LinesProps {
  row: LinesRow;
  onScreen: boolean;
  /** Only if it is in this row. */
  cursor: Cursor | undefined;
}

/** A hunk, or a stretch of a long one, or unchanged lines that were asked for. */
export const Lines = memo(function Lines({ row, onScreen, cursor }: LinesProps) {
  const { point, comments, canDecide, comparing } = useReview();
  const { key, file, hunk, strips, lines } = row;
  const tokens = useSyntax(file.path, lines);
  const { begin } = comments;
  const comment = useCallback(
    (line: Line) =>
      begin({ path: file.path, hunk: hunk?.id, row: line.row, line: line.new ?? line.old }),
    [begin, file.path, hunk?.id],
  );
  const here = cursor !== undefined;
  const opening = row.opensHunk ? hunk : undefined;
  const onlySpace = opening && lines.length > 0 && lines.every(({ sign }) => sign === " ");
  const Frame = opening ? "article" : "div";
  const draw = (line: Line | undefined, side?: "old" | "new") => (
    <Code
      line={line}
      side={side}
      tokens={line && tokens.get(line)}
      onComment={canDecide && hunk ? comment : undefined}
    />
  );

  return (
    <Frame
      tabIndex={-1}
      aria-label={opening ? `${file.path}: ${labelOf(opening)}` : undefined}
      data-cursor={(here && cursor.strip === undefined) || undefined}
      onPointerDown={() => here || point({ key })}
      className="relative scroll-mt-9 outline-none"
    >
      {here && <span aria-hidden className="absolute inset-y-0 left-0 z-1 w-0.75 bg-accent" />}
      {opening && <HunkHeader hunk={opening} file={file} onScreen={onScreen} current={here} />}
      {opening && !comparing && <Thread {...comments.onHunk(opening, lines)} />}
      {opening?.conflict && canDecide && opening.decision === "pending" && (
        <Conflict path={file.path} />
      )}
      {opening?.sizes && <Binary hunk={opening} file={file} />}
      {onlySpace && (
        <p className="px-3 py-1.5 text-sm text-warn">
          {t("Only whitespace changes here, and it is hidden.")}
        </p>
      )}
      {strips.map((strip, index) => {
        const [left, right] = strip;
        const current = here && cursor.strip === index;
        return (
          <Fragment key={`${left?.old}:${(right ?? left)?.new}`}>
            <div
              tabIndex={current ? -1 : undefined}
              data-cursor={current || undefined}
              onPointerDown={(event) => {
                event.stopPropagation();
                point({ key, strip: index });
              }}
              className={clsx(
                "flex scroll-mt-16 scroll-mb-10 divide-x font-mono text-sm leading-5 outline-none",
                current && "inset-ring inset-ring-accent-ink",
                hunk?.decision === "rejected" && "grayscale [&_ins]:line-through",
              )}
            >
              {strip.length === 1 ? draw(left) : draw(left, "old")}
              {strip.length === 2 && draw(right, "new")}
            </div>
            {hunk && !comparing && <Thread {...comments.onLines(hunk, strip)} />}
          </Fragment>
        );
      })}
    </Frame>
  );
});
