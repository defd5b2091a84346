import { useMutation } from "@tanstack/react-query";
import { Ellipsis, GitFork, History, Pencil } from "lucide-react";
import { createContext, type ReactNode, use, useMemo, useState } from "react";
import { toast } from "sonner";
import type { Session } from "@/api/types";
import { type Attachment, idsOf, writeAttached } from "@/features/attachments/api";
import { rememberPicks } from "@/features/conversation/mentions";
import type { Entry, Transcript } from "@/features/conversation/transcript";
import { isActive, promptDraftKey, useIsMine } from "@/features/sessions/api";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextareaField } from "@/ui/Form";
import { Menu, MenuItem } from "@/ui/Menu";
import { readDraft, writeDraft } from "@/ui/useDraft";
import { rewind, useFork } from "./api";
import type { Stored } from "./course";

/** The last event to keep. For a person's words that is the one before them, so they can be said anew. */
interface Point {
  seq: number;
  said?: { text: string; focus: string[]; attachments?: Attachment[] };
}

interface Ways {
  /** The first `seq` that can be rewound to. */
  earliest: number;
  fork(point: Point): void;
  ask(point: Point, editing: boolean): void;
}

const WaysBack = createContext<Ways | null>(null);

function pointOf(entry: Entry): Point | undefined {
  switch (entry.kind) {
    case "prompt":
      return { seq: entry.seq - 1, said: entry };
    case "steer":
      return { seq: entry.seq - 1, said: { ...entry.steer, text: entry.steer.message } };
    case "rewound":
      return { seq: entry.seq - 1 };
    case "tool":
      // The to-do list that a call wrote is the event after its result.
      return entry.resultSeq ? { seq: entry.resultSeq + (entry.todos ? 1 : 0) } : undefined;
    case "plan":
    case "round":
    case "message":
    case "end":
      return { seq: entry.seq };
  }
}

/** The words go back in the box, unless something is being written there. */
function offerAgain(sessionId: string, { said }: Point) {
  const key = promptDraftKey(sessionId);
  if (!said || readDraft(key)) return;
  writeDraft(key, said.text);
  writeAttached(key, said.attachments);
  rememberPicks(key, said.text, said.focus);
}

/** Gives the session's own member a menu on each `Step` inside. */
export function Steps(props: { session: Session; transcript: Transcript; children: ReactNode }) {
  const { session, transcript, children } = props;
  const [asked, setAsked] = useState<{ point: Point; editing: boolean }>();
  const { mutate: fork } = useFork(session.id);
  const commit = transcript.entries.findLast(
    (entry) => entry.kind === "change" && entry.change.action === "committed",
  );
  const earliest = isActive(session) ? Number.POSITIVE_INFINITY : (commit?.seq ?? 0);
  const ways = useMemo<Ways>(
    () => ({
      earliest,
      fork: (point) => fork({ seq: point.seq, prepare: (id) => offerAgain(id, point) }),
      ask: (point, editing) => setAsked({ point, editing }),
    }),
    [earliest, fork],
  );
  return (
    <WaysBack value={useIsMine(session) ? ways : null}>
      {children}
      {asked && (
        <RewindDialog
          id={session.id}
          events={transcript.events}
          {...asked}
          onClose={() => setAsked(undefined)}
        />
      )}
    </WaysBack>
  );
}

export function Step({ entry, children }: { entry: Entry; children: ReactNode }) {
  const [ways, point] = [use(WaysBack), pointOf(entry)];
  if (!ways) return children;
  return (
    <div className="-mr-3 flex gap-0.5 [&:hover>span]:opacity-100">
      <div className="min-w-0 flex-1 pr-2">{children}</div>
      <span className="w-6.5 shrink-0 focus-within:opacity-100 has-data-[state=open]:opacity-100 pointer-fine:opacity-0">
        {point && <StepMenu kind={entry.kind} point={point} ways={ways} />}
      </span>
    </div>
  );
}

function StepMenu({ kind, point, ways }: { kind: Entry["kind"]; point: Point; ways: Ways }) {
  const before = point.said || kind === "rewound";
  const back = before ? t("Rewind to before this…") : t("Rewind to here…");
  // Once the menu has closed, a dialog finds its button focused, and returns there.
  const ask = (editing: boolean) => () => setTimeout(() => ways.ask(point, editing));
  const place = kind === "tool" || kind === "rewound" ? "" : point.said ? "mt-3" : "mt-1.5";
  return (
    <Menu trigger={<IconButton label={t("Rewind or fork")} icon={Ellipsis} className={place} />}>
      {point.said && point.seq >= ways.earliest && (
        <MenuItem icon={Pencil} onSelect={ask(true)}>
          {t("Edit and run again…")}
        </MenuItem>
      )}
      {point.seq >= ways.earliest && (
        <MenuItem icon={History} onSelect={ask(false)}>
          {kind === "rewound" ? t("Undo this rewind…") : back}
        </MenuItem>
      )}
      <MenuItem icon={GitFork} onSelect={() => ways.fork(point)}>
        {before ? t("Fork from before this") : t("Fork from here")}
      </MenuItem>
    </Menu>
  );
}

/** What came with the words after the point, and so goes with their edit. */
function sentWith(events: Stored[], point: Point) {
  const [said, next] = events.filter(({ seq }) => seq > point.seq);
  const files = said?.type === "agent_start" || said?.type === "steer" ? said.data.attachments : [];
  return {
    focus: point.said?.focus,
    attachment_ids: idsOf(files),
    goal: next?.type === "goal_set" ? next.data : undefined,
  };
}

interface RewindDialogProps {
  id: string;
  events: Stored[];
  point: Point;
  editing: boolean;
  onClose(): void;
}

function RewindDialog({ id, events, point, editing, onClose }: RewindDialogProps) {
  const going = useMutation({
    mutationFn: (prompt?: string) =>
      rewind(id, { seq: point.seq, ...(prompt && { prompt, ...sentWith(events, point) }) }),
    onSuccess({ differing }) {
      if (!editing) offerAgain(id, point);
      if (differing.length > 0)
        toast(
          t(
            "{count, plural, one {# file keeps} other {# files keep}} what was accepted or came from the branch since",
            { count: differing.length },
          ),
        );
      onClose();
    },
  });
  return (
    <Dialog
      title={editing ? t("Edit and run again") : t("Rewind the session")}
      description={t(
        "The conversation and the staged files go back to that moment. Accepted hunks stay, and you can undo this.",
      )}
      onClose={onClose}
    >
      <Form
        error={going.error}
        onSubmit={(values) => going.mutate(editing ? values.text("prompt") : undefined)}
        actions={
          <DialogActions submit={editing ? t("Run again") : t("Rewind")} busy={going.isPending} />
        }
      >
        {editing && (
          <TextareaField
            required
            name="prompt"
            label={t("Prompt")}
            rows={6}
            defaultValue={point.said?.text}
          />
        )}
      </Form>
    </Dialog>
  );
}
