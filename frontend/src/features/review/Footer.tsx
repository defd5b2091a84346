import { GitCommitHorizontal, MessageSquareReply } from "lucide-react";
import type { ChangedFile } from "@/api/types";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Spinner } from "@/ui/Spinner";
import { useReview } from "./context";
import { hunksOf } from "./hunks";
import type { DialogName } from "./keys";

interface FooterProps {
  files: ChangedFile[];
  deciding: boolean;
  onOpen(dialog: DialogName): void;
}

const BAR = "flex min-h-13 shrink-0 items-center gap-2 border-t bg-surface px-4 py-2 @max-md:px-3";

/** Stands in for the footer, whose counts and buttons are about all the files. */
export function StillReading({ count }: { count: number }) {
  return (
    <p className={`${BAR} text-muted`}>
      <Spinner />
      {t("{count, plural, one {Reading # more file…} other {Reading # more files…}}", { count })}
    </p>
  );
}

export function Footer({ files, deciding, onOpen }: FooterProps) {
  const { change, comments } = useReview();
  const accepted = hunksOf(files, "accepted").length;
  const rejected = hunksOf(files, "rejected").length;
  const pending = hunksOf(files, "pending").length;
  const words = [
    accepted > 0 && t("{count} accepted", { count: accepted }),
    rejected > 0 && t("{count} rejected", { count: rejected }),
    pending > 0 && t("{count} to review", { count: pending }),
  ];
  const open = change.status === "open" || change.status === "committing";
  const unsent = comments.written.length + comments.unread;
  return (
    <footer className={BAR}>
      <span
        aria-hidden
        className="mr-1 flex h-1.5 w-20 shrink-0 overflow-hidden rounded-full bg-line @max-xl:hidden"
      >
        <span className="bg-good" style={{ flexGrow: accepted }} />
        <span className="bg-bad" style={{ flexGrow: rejected }} />
        <span style={{ flexGrow: pending }} />
      </span>
      <p
        role="status"
        aria-busy={deciding}
        className="flex-1 text-muted tabular-nums @max-md:text-sm"
      >
        {words.flatMap((part) => (part ? part.replaceAll(" ", "\u00a0") : [])).join(" · ")}
      </p>
      {open && change.can_decide && (
        <Button icon={MessageSquareReply} onClick={() => onOpen("send")}>
          {t("Send back…")}
          {unsent > 0 && <Badge tone="accent">{unsent}</Badge>}
        </Button>
      )}
      {open && change.can_commit && (
        <Button
          variant="primary"
          icon={GitCommitHorizontal}
          disabled={accepted === 0}
          onClick={() => onOpen("commit")}
        >
          {t("Commit…")}
        </Button>
      )}
      {open && !change.can_commit && (
        <p className="text-sm text-faint">{t("Committing needs the commit grant.")}</p>
      )}
    </footer>
  );
}
