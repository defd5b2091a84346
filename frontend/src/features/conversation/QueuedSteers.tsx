import { useMutation } from "@tanstack/react-query";
import { Clock, Paperclip, Pencil, X, Zap } from "lucide-react";
import type { EventData, Session } from "@/api/types";
import { idsOf } from "@/features/attachments/api";
import { t } from "@/i18n";
import { Button, IconButton } from "@/ui/Button";
import { Textarea } from "@/ui/Form";
import { submitOnEnter } from "@/ui/keys";
import { ErrorNotice } from "@/ui/Notice";
import { toastError } from "@/ui/toastError";
import { useDraft } from "@/ui/useDraft";
import { editSteer, sendMessage, type When, withdrawSteer } from "./api";
import { stillMentioned } from "./mentions";

type Steer = EventData<"steer_queued">;

const WAITS: Record<When, string> = {
  next_step: t("At the next step"),
  now: t("Interrupting…"),
  after_run: t("After this run"),
};

const isOpen = (steer: Steer) => steer.when !== "now";

export function QueuedSteers(props: { session: Session; steers: Steer[]; writable: boolean }) {
  const { session, steers, writable } = props;
  // The edit is a draft of its own, so that it outlives the steer being taken under it.
  const [stored, store] = useDraft(`steer-edit:${session.id}`);
  const edit: Steer | null = stored && writable ? JSON.parse(stored) : null;
  const setEdit = (steer: Steer | null) => store(steer ? JSON.stringify(steer) : "");
  const edited = steers.find(({ steer_id }) => steer_id === edit?.steer_id);
  const rows = edit && !edited ? [edit, ...steers] : steers;
  if (rows.length === 0) return null;
  return (
    <ul
      aria-label={t("Queued steers")}
      className="max-h-64 divide-y overflow-y-auto rounded-lg border bg-sunken"
    >
      {rows.map((steer) => (
        <li key={steer.steer_id}>
          {steer.steer_id === edit?.steer_id ? (
            <Editing
              session={session}
              edit={edit}
              taken={!edited || !isOpen(edited)}
              onChange={setEdit}
            />
          ) : (
            <div className="flex min-h-9 items-center gap-2 pr-1.5 pl-3">
              <Clock aria-hidden className="size-3.5 shrink-0 text-accent-ink" />
              <span className="flex-1 truncate" title={steer.message}>
                {steer.message}
              </span>
              {Boolean(steer.attachments?.length) && (
                <Paperclip
                  role="img"
                  aria-label={t("Attachments")}
                  className="size-3.5 shrink-0 text-faint"
                />
              )}
              <span className="shrink-0 pr-1.5 text-sm text-faint">{WAITS[steer.when]}</span>
              {writable && isOpen(steer) && (
                <Actions sessionId={session.id} steer={steer} onEdit={edit ? undefined : setEdit} />
              )}
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}

function Actions(props: { sessionId: string; steer: Steer; onEdit?(steer: Steer): void }) {
  const { sessionId, steer, onEdit } = props;
  const hurry = useMutation({
    mutationFn: () => editSteer(sessionId, steer.steer_id, { when: "now" }),
    onError: toastError,
  });
  const withdraw = useMutation({
    mutationFn: () => withdrawSteer(sessionId, steer.steer_id),
    onError: toastError,
  });
  return (
    <span className="-ml-1.5 flex">
      <IconButton
        label={t("Edit the steer")}
        icon={Pencil}
        disabled={!onEdit}
        onClick={() => onEdit?.(steer)}
      />
      <IconButton
        label={t("Send now")}
        icon={Zap}
        busy={hurry.isPending}
        onClick={() => hurry.mutate()}
      />
      <IconButton
        label={t("Withdraw")}
        icon={X}
        busy={withdraw.isPending}
        onClick={() => withdraw.mutate()}
      />
    </span>
  );
}

interface EditingProps {
  session: Session;
  edit: Steer;
  taken: boolean;
  onChange(edit: Steer | null): void;
}

function Editing({ session, edit, taken, onChange }: EditingProps) {
  const message = edit.message.trim();
  const save = useMutation({
    async mutationFn() {
      const focus = stillMentioned(message, edit.focus);
      if (taken)
        await sendMessage(session, {
          message,
          focus,
          when: edit.when,
          attachment_ids: idsOf(edit.attachments),
        });
      else await editSteer(session.id, edit.steer_id, { message, focus });
    },
    onSuccess: () => onChange(null),
  });
  return (
    <form
      className="flex flex-col gap-2 p-2"
      onSubmit={(event) => {
        event.preventDefault();
        if (message && !save.isPending) save.mutate();
      }}
    >
      <Textarea
        autoFocus
        aria-label={t("Text of the steer")}
        value={edit.message}
        className="field-sizing-content max-h-32 resize-none"
        onFocus={({ target }) => target.setSelectionRange(target.value.length, target.value.length)}
        onChange={(event) => onChange({ ...edit, message: event.target.value })}
        onKeyDown={(event) => {
          if (event.key === "Escape" && !event.nativeEvent.isComposing) onChange(null);
          else submitOnEnter(event);
        }}
      />
      <ErrorNotice error={save.error} />
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p role="status" className="min-w-0 flex-1 basis-40 pl-1 text-sm text-warn">
          {taken && t("The steer was taken before you saved this edit.")}
        </p>
        <Button size="sm" onClick={() => onChange(null)}>
          {t("Cancel")}
        </Button>
        <Button size="sm" type="submit" variant="primary" busy={save.isPending} disabled={!message}>
          {taken ? t("Send as a new message") : t("Save")}
        </Button>
      </div>
    </form>
  );
}
