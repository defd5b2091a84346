import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { Session } from "@/api/types";
import { useCommands } from "@/features/palette/commands";
import { isActive, useIsMine } from "@/features/sessions/api";
import { t } from "@/i18n";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextareaField } from "@/ui/Form";
import { compactNumber } from "@/ui/format";
import { compactSession } from "./api";
import type { Fill } from "./transcript";

const NEARLY_FULL = 0.6; // compaction comes at about 0.7 to 0.85, since the reply needs room
const METER = "flex h-7 shrink-0 items-center gap-1.5 rounded-md tabular-nums";

/** How full the model's window is. The session's member can compact it from here. */
export function ContextMeter({ session, fill }: { session: Session; fill: Fill | null }) {
  const mine = useIsMine(session);
  const { tokens, window } = fill ?? {
    tokens: session.context_tokens,
    window: session.context_window,
  };
  if (tokens === 0) return null;
  const state = window
    ? t("Context: {tokens, number} of {window, number} tokens", { tokens, window })
    : t("Context: {tokens, number} tokens. The model's window is not known.", { tokens });
  const share = window ? Math.min(tokens / window, 1) : 0;
  const face = (
    <>
      <Ring share={share} />
      {window
        ? t("{share, number, percent} of context", { share: Math.max(share, 0.01) })
        : t("{amount} in context", { amount: compactNumber(tokens) })}
    </>
  );
  return mine ? (
    <Compact session={session} state={state}>
      {face}
    </Compact>
  ) : (
    <span title={state} className={METER}>
      {face}
    </span>
  );
}

function Ring({ share }: { share: number }) {
  const circle = { cx: 8, cy: 8, r: 6, pathLength: 1, fill: "none", strokeWidth: 2.5 };
  return (
    <svg aria-hidden="true" viewBox="0 0 16 16" className="size-3.5 -rotate-90">
      <circle {...circle} className="stroke-line-strong" />
      <circle
        {...circle}
        strokeDasharray={`${share} 1`}
        className={share < NEARLY_FULL ? "stroke-accent" : "stroke-warn"}
      />
    </svg>
  );
}

function Compact(props: { session: Session; state: string; children: ReactNode }) {
  const { session, state } = props;
  const [open, setOpen] = useState(false);
  const compact = useMutation({
    mutationFn: (instructions: string) => compactSession(session.id, instructions),
    onSuccess() {
      setOpen(false);
      if (isActive(session)) toast(t("It will be compacted before the next step."));
    },
  });
  useCommands([{ id: "compact", label: t("Compact the conversation"), run: () => setOpen(true) }]);
  return (
    <>
      <button
        type="button"
        title={state}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
        className={clsx(METER, "-mx-1.5 px-1.5 hover:bg-hover hover:text-ink")}
      >
        {props.children}
      </button>
      {open && (
        <Dialog
          title={t("Compact the conversation")}
          description={state}
          onClose={() => setOpen(false)}
        >
          <Form
            error={compact.error}
            onSubmit={(values) => compact.mutate(values.text("instructions"))}
            actions={<DialogActions submit={t("Compact")} busy={compact.isPending} />}
          >
            <p>
              {t(
                "The model gets a summary in place of its earlier steps. Prompts, steers and reviews are kept word for word, and everything stays on this page. This also happens by itself when the window fills.",
              )}
            </p>
            <TextareaField
              name="instructions"
              label={t("What the summary should dwell on")}
              hint={t("Optional")}
              rows={2}
              maxLength={2000}
            />
          </Form>
        </Dialog>
      )}
    </>
  );
}
