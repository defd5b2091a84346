import { useQuery } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { EventData } from "@/api/types";
import { useMe } from "@/features/auth/me";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { ErrorNotice } from "@/ui/Notice";
import { CARD } from "@/ui/Page";
import { toastError } from "@/ui/toastError";
import { type Memory, memoryQuery, useChangeMemory, useForget } from "./api";
import { EditMemoryDialog } from "./MemoryDialog";

export function KeepOrDrop({ memory }: { memory: Memory }) {
  const [keep, drop] = [useChangeMemory(memory.id), useForget(memory.id)];
  const [editing, setEditing] = useState(false);
  return (
    <>
      <Button
        size="sm"
        variant="ghost"
        busy={drop.isPending}
        onClick={() => drop.mutate(undefined, { onError: toastError })}
      >
        {t("Drop")}
      </Button>
      {memory.text !== null && (
        <>
          <Button size="sm" onClick={() => setEditing(true)}>
            {t("Edit…")}
          </Button>
          <Button
            size="sm"
            variant="primary"
            busy={keep.isPending}
            onClick={() => keep.mutate({ status: "private" }, { onError: toastError })}
          >
            {t("Keep")}
          </Button>
        </>
      )}
      {editing && <EditMemoryDialog memory={memory} onClose={() => setEditing(false)} />}
    </>
  );
}

/** In the transcript. Others who read it see what was proposed, and not what became of it. */
export function LessonEntry({ lesson }: { lesson: EventData<"lesson_proposed"> }) {
  const own = useMe().member.id === lesson.member_id;
  const { data: memory, error } = useQuery({ ...memoryQuery(lesson.memory_id), enabled: own });
  return (
    <article
      aria-label={t("Proposed lesson")}
      className={`${CARD} my-2 flex flex-col gap-1.5 px-3 py-2.5`}
    >
      <div className="flex min-h-6.5 flex-wrap items-center gap-1.5">
        <Lightbulb aria-hidden className="size-3.5 text-accent-ink" />
        <span className="mr-auto text-sm font-medium">{t("Proposed lesson")}</span>
        {memory === null && <Badge>{t("Dropped")}</Badge>}
        {memory?.status === "proposed" && <KeepOrDrop memory={memory} />}
        {memory && memory.status !== "proposed" && (
          <>
            <Link to="/library?tab=memory" className="text-sm text-faint hover:underline">
              {t("Open the Library")}
            </Link>
            <Badge tone="good">{t("Kept")}</Badge>
          </>
        )}
      </div>
      <p className="whitespace-pre-wrap wrap-anywhere">{memory?.text ?? lesson.text}</p>
      <ErrorNotice error={error} />
    </article>
  );
}
