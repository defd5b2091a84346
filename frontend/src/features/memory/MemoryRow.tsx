import { useQuery } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { useState } from "react";
import { useMe } from "@/features/auth/me";
import { holds, reposQuery } from "@/features/repos/api";
import { t } from "@/i18n";
import { Badge, type Tone } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { RemoveButton } from "@/ui/RemoveButton";
import { TimeAgo } from "@/ui/TimeAgo";
import { toastError } from "@/ui/toastError";
import { type Memory, useChangeMemory, useForget } from "./api";
import { KeepOrDrop } from "./Lesson";
import { EditMemoryDialog } from "./MemoryDialog";

const STATUSES: Record<Memory["status"], [Tone, string]> = {
  proposed: ["warn", t("Proposed lesson")],
  private: ["neutral", t("Private")],
  offered: ["accent", t("Offered to the team")],
  published: ["good", t("Published")],
};

export function MemoryRow({ memory }: { memory: Memory }) {
  const repo = useQuery(reposQuery).data?.find(({ id }) => id === memory.repo_id);
  const own = useMe().member.id === memory.member_id;
  const [tone, status] = STATUSES[memory.status];
  const where = memory.repo_id ? repo?.name : t("Every repository");
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      {memory.text === null ? (
        <p className="text-faint">
          {t(
            "Withheld: it draws on something that you may no longer read. No agent of yours recalls it.",
          )}
        </p>
      ) : (
        <p className="whitespace-pre-wrap wrap-anywhere">{memory.text}</p>
      )}
      <div className="flex flex-wrap items-center gap-2">
        <Badge tone={tone}>{status}</Badge>
        <p className="min-w-0 text-sm text-faint wrap-anywhere">
          {[where, !own && memory.member_name, ""]
            .filter((part) => typeof part === "string")
            .join(" · ")}
          <TimeAgo time={memory.updated_at} />
        </p>
        <div className="ml-auto flex items-center gap-1.5">
          {memory.status === "proposed" ? (
            <KeepOrDrop memory={memory} />
          ) : (
            <Actions memory={memory} own={own} admin={!!repo && holds(repo, "admin")} />
          )}
        </div>
      </div>
    </li>
  );
}

function Actions({ memory, own, admin }: { memory: Memory; own: boolean; admin: boolean }) {
  const [change, forget] = [useChangeMemory(memory.id), useForget(memory.id)];
  const [editing, setEditing] = useState(false);
  const { text, status } = memory;
  // The text goes along, so that what is published is what was read here.
  const move = (label: string, to: Exclude<Memory["status"], "proposed">) => (
    <Button
      size="sm"
      disabled={change.isPending}
      onClick={() =>
        change.mutate(
          { status: to, text: (to === "published" && text) || undefined },
          { onError: toastError },
        )
      }
    >
      {label}
    </Button>
  );
  return (
    <>
      {text !== null && (own || admin) && (
        <>
          {status === "offered" && move(own ? t("Withdraw") : t("Decline"), "private")}
          {status === "published" && move(t("Unpublish"), "private")}
          {status !== "published" && admin && move(t("Publish"), "published")}
          {status === "private" &&
            !admin &&
            memory.repo_id &&
            move(t("Offer to the team"), "offered")}
          <IconButton label={t("Edit the memory")} icon={Pencil} onClick={() => setEditing(true)} />
        </>
      )}
      {own && (
        <RemoveButton
          verb={t("Delete")}
          name={t("this memory")}
          consequence={t("No agent recalls it again. Sessions that have recalled it keep it.")}
          action={forget}
        />
      )}
      {editing && <EditMemoryDialog memory={memory} onClose={() => setEditing(false)} />}
    </>
  );
}
