import clsx from "clsx";
import { CheckCheck, ChevronRight, MessageSquarePlus, Undo2, X } from "lucide-react";
import { memo } from "react";
import type { ChangedFile } from "@/api/types";
import { t } from "@/i18n";
import { Badge, type Tone } from "@/ui/Badge";
import { IconButton } from "@/ui/Button";
import { Thread } from "../comments/Thread";
import { useReview } from "../context";
import { hunksOf } from "../hunks";
import { LineCounts } from "../LineCounts";
import { fileKey } from "./rows";
import { Visible } from "./Visible";

export const STATUSES: Record<ChangedFile["status"], { tone: Tone; label: string } | undefined> = {
  added: { tone: "good", label: t("Added") },
  deleted: { tone: "bad", label: t("Deleted") },
  renamed: { tone: "neutral", label: t("Renamed") },
  modified: undefined,
};

interface FileHeaderProps {
  file: ChangedFile;
  folded: boolean;
  /** The cursor is on it. */
  here?: boolean;
  /** The copy that stays at the top while the file scrolls under it. */
  pinned?: boolean;
}

export const FileHeader = memo(function FileHeader({
  file,
  folded,
  here,
  pinned,
}: FileHeaderProps) {
  const review = useReview();
  const { path } = file;
  const key = fileKey(file);
  const nameAt = path.lastIndexOf("/") + 1;
  const status = STATUSES[file.status];
  const pending = hunksOf([file], "pending");
  const fresh = file.hunks.filter(review.isUnseen).length;
  return (
    <div
      tabIndex={-1}
      data-cursor={here || undefined}
      onPointerDown={() => pinned || review.point({ key })}
      className="outline-none"
    >
      <header
        className={clsx(
          "flex h-9 items-center gap-1 border-y border-line-strong/60 bg-[light-dark(var(--color-canvas),var(--color-raised))] pr-2",
          here && "shadow-[inset_3px_0_var(--color-accent)]",
        )}
      >
        <h3 className="flex h-full min-w-0 flex-1">
          <button
            type="button"
            aria-expanded={!folded}
            title={file.old_path ? `${file.old_path} → ${path}` : path}
            onClick={() => review.setFolded(file, !folded)}
            className="flex min-w-0 flex-1 items-center gap-2 pl-2.5 -outline-offset-2"
          >
            <ChevronRight
              aria-hidden
              className={clsx("size-3.5 shrink-0 text-faint", !folded && "rotate-90")}
            />
            <span className="flex min-w-0 font-mono text-sm whitespace-pre">
              <span className="overflow-hidden text-ellipsis text-muted">
                <Visible>{path.slice(0, nameAt)}</Visible>
              </span>
              <span className="max-w-full shrink-0 overflow-hidden font-semibold text-ellipsis">
                <Visible>{path.slice(nameAt)}</Visible>
              </span>
            </span>
            <span className="flex items-center gap-2 @max-md:hidden">
              {status && <Badge tone={status.tone}>{status.label}</Badge>}
              <LineCounts hunks={file.hunks} />
            </span>
            {folded && fresh > 0 && <Badge tone="accent">{t("New")}</Badge>}
          </button>
        </h3>
        {review.canDecide && (
          <IconButton
            label={t("Comment on {path}", { path })}
            icon={MessageSquarePlus}
            onClick={() => {
              review.point({ key, reveal: "nearest" });
              review.comments.begin({ path });
            }}
          />
        )}
        {review.canDecide && pending.length > 0 && (
          <>
            <IconButton
              label={t("Reject all in {path}", { path })}
              icon={X}
              onClick={() => review.decide(pending, "rejected")}
            />
            <IconButton
              label={t("Accept all in {path}", { path })}
              icon={CheckCheck}
              onClick={() => review.decide(pending, "accepted")}
            />
          </>
        )}
        {review.canDecide && pending.length === 0 && (
          <IconButton
            label={t("Put all back in {path}", { path })}
            icon={Undo2}
            // It appears under the pointer, where the second half of a double click would land.
            onClick={(event) => event.detail < 2 && review.decide(file.hunks, "pending")}
          />
        )}
        {!review.comparing && (
          <label className="ml-1 flex h-6.5 shrink-0 cursor-pointer items-center gap-1.5 rounded-md px-1.5 text-sm text-muted hover:bg-hover">
            <input
              type="checkbox"
              className="accent-accent"
              checked={review.look.isViewed(file)}
              onChange={(event) => review.setViewed(file, event.target.checked)}
            />
            {t("Viewed")}
          </label>
        )}
      </header>
      {!pinned && !review.comparing && <Thread {...review.comments.onFile(file)} />}
    </div>
  );
});
