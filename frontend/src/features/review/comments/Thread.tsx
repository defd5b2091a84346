import { Pencil, Trash2 } from "lucide-react";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { Textarea } from "@/ui/Form";
import { submitOnEnter } from "@/ui/keys";
import { useReview } from "../context";
import { type Draft, spotKey, type ThreadItems } from "./useComments";

const CARD = "rounded-lg border bg-raised px-3 py-2 shadow-card";
const TEXT = "whitespace-pre-wrap wrap-anywhere";

/** The comments on one spot: those that were sent, and this reviewer's drafts. */
export function Thread({ sent, drafts, note }: ThreadItems & { note?: string }) {
  if (sent.length + drafts.length === 0 && !note) return null;
  return (
    <div className="flex flex-col gap-2 border-y bg-sunken p-2.5 *:max-w-2xl">
      {note && <p className={`${CARD} ${TEXT}`}>{note}</p>}
      {sent.map(({ id, author, text, quote, outdated }) => (
        <div key={id} className={CARD}>
          <p className="flex items-center gap-2 text-sm font-medium">
            {author}
            {outdated && <Badge>{t("On an earlier version")}</Badge>}
          </p>
          {outdated && (
            <pre className={`my-1 line-clamp-3 border-l-2 pl-2 text-sm text-muted ${TEXT}`}>
              {quote}
            </pre>
          )}
          <p className={TEXT}>{text}</p>
        </div>
      ))}
      {drafts.map((draft) => (
        <DraftCard key={spotKey(draft)} draft={draft} />
      ))}
    </div>
  );
}

/** Takes the focus, unless something else is being typed, with the caret after the text. */
function resume(box: HTMLTextAreaElement | null) {
  if (!box || document.activeElement?.matches("textarea, [contenteditable]")) return;
  box.setSelectionRange(box.value.length, box.value.length);
  box.focus();
}

function DraftCard({ draft }: { draft: Draft }) {
  const { comments, point } = useReview();
  const close = (keep: boolean) => {
    if (!keep) comments.discard([draft]);
    comments.finish();
    point((cursor) => cursor && { ...cursor, reveal: "none" });
  };
  const written = draft.text.trim() !== "";

  if (written && comments.editing !== spotKey(draft)) {
    return (
      <div className={`${CARD} flex items-start gap-1`}>
        <p className={`min-w-0 flex-1 py-0.75 ${TEXT}`}>{draft.text}</p>
        <span className="mt-0.75 mr-1 flex">
          <Badge tone="warn">{t("Not sent yet")}</Badge>
        </span>
        <IconButton
          label={t("Edit the comment")}
          icon={Pencil}
          onClick={() => comments.begin(draft)}
        />
        <IconButton label={t("Discard the comment")} icon={Trash2} onClick={() => close(false)} />
      </div>
    );
  }
  return (
    <form
      className="flex flex-col gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        close(written);
      }}
    >
      <Textarea
        ref={comments.editing === spotKey(draft) ? resume : undefined}
        aria-label={t("Comment for the agent")}
        placeholder={t("What should change here?")}
        className="field-sizing-content min-h-14"
        value={draft.text}
        onFocus={() => comments.begin(draft)}
        onChange={(event) => comments.write(draft, event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Escape" && !event.nativeEvent.isComposing) close(written);
          else submitOnEnter(event);
        }}
      />
      <div className="flex items-center gap-2">
        <p className="flex-1 text-sm text-muted">{t("Comments are sent together.")}</p>
        <Button size="sm" variant="ghost" onClick={() => close(false)}>
          {t("Discard")}
        </Button>
        <Button size="sm" variant="primary" type="submit">
          {t("Add to review")}
        </Button>
      </div>
    </form>
  );
}
