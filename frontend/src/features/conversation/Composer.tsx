import { useMutation, useQueryClient } from "@tanstack/react-query";
import { ArrowUp, Clock, Square } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import type { Session } from "@/api/types";
import { type Attachment, idsOf } from "@/features/attachments/api";
import { useAttachments } from "@/features/attachments/useAttachments";
import { SessionMode } from "@/features/conferring/ModePicker";
import { changePathsQuery } from "@/features/files/api";
import { GoalButton, useGoal } from "@/features/goals/GoalButton";
import { useCommands } from "@/features/palette/commands";
import { BarredNotice } from "@/features/routing/BarredNotice";
import { SessionModel } from "@/features/routing/SessionModel";
import { isActive, promptDraftKey, sessionQuery } from "@/features/sessions/api";
import { SandboxWarning } from "@/features/sessions/SandboxWarning";
import { sessionCommandsQuery } from "@/features/skills/api";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { isSendKey } from "@/ui/keys";
import { type Choice, Picker } from "@/ui/Menu";
import { ErrorNotice } from "@/ui/Notice";
import { PromptBox } from "@/ui/PromptBox";
import { toastError } from "@/ui/toastError";
import { readDraft, useDraft } from "@/ui/useDraft";
import { sendMessage, stopRun, type When } from "./api";
import { focusOf, rememberPicks } from "./mentions";
import { useMentions } from "./useMentions";

const WHENS: Choice<When>[] = [
  { value: "next_step", label: t("Next step"), hint: t("Once the current step is done") },
  { value: "now", label: t("Now"), hint: t("Interrupt what the model is writing (Ctrl+Enter)") },
  { value: "after_run", label: t("After this run"), hint: t("Queue it as the next prompt") },
];

/** One box: it prompts an idle session and steers a running one. */
export function Composer({ session, onSent }: { session: Session; onSent(): void }) {
  const queries = useQueryClient();
  const draftKey = promptDraftKey(session.id);
  const [draft, setDraft] = useDraft(draftKey);
  const [when, setWhen] = useState<When>("next_step");
  const mentions = useMentions(
    draftKey,
    (q) => changePathsQuery(session.change_id, q),
    sessionCommandsQuery(session.id),
    "above",
  );
  const attached = useAttachments(draftKey, session.model_id);
  const steering = isActive(session);
  const { goal, setGoal } = useGoal(session.id);
  // In plan mode a goal waits for the plan's approval.
  const building = !steering && session.mode === "build";

  const send = useMutation({
    mutationFn: ({ files, ...words }: { message: string; when: When; files: Attachment[] }) =>
      sendMessage(
        session,
        { ...words, focus: focusOf(draftKey, words.message), attachment_ids: idsOf(files) },
        building ? goal : undefined,
      ),
    onSuccess: (_, { message, files }) => {
      attached.forget(files);
      // Whatever was typed while the message was on its way is the next draft.
      const typed = readDraft(draftKey).trimStart();
      if (typed.startsWith(message)) setDraft(typed.slice(message.length).trimStart());
      rememberPicks(draftKey, readDraft(draftKey), []);
      if (building) setGoal(undefined);
      onSent();
    },
    onSettled: () =>
      void queries.invalidateQueries({ queryKey: sessionQuery(session.id).queryKey }),
  });

  const ready = !send.isPending && !attached.uploading;
  const say = (message: string, when: When) =>
    send.mutate({ message, when, files: attached.files });

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (!isSendKey(event) || !(event.ctrlKey || event.metaKey))
      return mentions.field.onKeyDown?.(event);
    event.preventDefault();
    if (draft.trim() && ready) say(draft.trim(), "now");
  }

  useCommands([{ id: "compose", label: t("Write to the agent"), run: mentions.focus }]);

  const options = (
    <>
      {steering ? (
        <Picker label={t("Deliver")} icon={Clock} value={when} choices={WHENS} onChange={setWhen} />
      ) : (
        <SessionMode session={session} />
      )}
      <SessionModel session={session} />
      {!steering && <GoalButton box={session.id} repoId={session.repo_id} />}
    </>
  );
  const actions = (
    <>
      {attached.button}
      {steering && <StopButton key={session.last_run?.id} sessionId={session.id} />}
      <Button
        type="submit"
        variant="primary"
        icon={ArrowUp}
        busy={send.isPending}
        disabled={!draft.trim() || attached.uploading}
      >
        {steering ? t("Steer") : t("Send")}
      </Button>
    </>
  );

  return (
    <>
      <SandboxWarning />
      <BarredNotice repoId={session.repo_id} chosen={session.route_id ?? session.model_id} />
      <ErrorNotice error={send.error} title={t("Not sent. Your message is still in the box.")} />
      <PromptBox
        label={t("Message")}
        placeholder={
          steering
            ? t("Steer the agent while it works…")
            : t("Tell the agent what to do. @ names a file, / a command.")
        }
        value={draft}
        onChange={setDraft}
        ready={ready}
        {...attached.box}
        onSend={(message) => say(message, when)}
        field={{ ...mentions.field, onKeyDown }}
        options={options}
        actions={actions}
      >
        {mentions.list}
      </PromptBox>
    </>
  );
}

/** Stays busy after the request is taken, until the run has really ended and this unmounts. */
function StopButton({ sessionId }: { sessionId: string }) {
  const stop = useMutation({ mutationFn: () => stopRun(sessionId), onError: toastError });
  useCommands([{ id: "stop", label: t("Stop the run"), run: () => stop.mutate() }]);
  return (
    <Button icon={Square} busy={stop.isPending || stop.isSuccess} onClick={() => stop.mutate()}>
      {t("Stop")}
    </Button>
  );
}
