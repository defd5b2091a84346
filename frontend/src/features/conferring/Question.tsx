import { useMutation } from "@tanstack/react-query";
import { ArrowUp, MessageCircleQuestionMark } from "lucide-react";
import { api, unwrap } from "@/api/client";
import type { EventData } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Input } from "@/ui/Form";
import { Markdown } from "@/ui/Markdown";
import { ErrorNotice } from "@/ui/Notice";
import { CARD } from "@/ui/Page";
import { useDraft } from "@/ui/useDraft";

type Asked = EventData<"question_asked">;

const UNANSWERED = {
  expired: t("No answer came in time, so the agent chose."),
  withdrawn: t("It was not answered."),
};

export function QuestionEntry(props: {
  asked: Asked;
  closed: EventData<"question_closed"> | null;
}) {
  const { asked, closed } = props;
  return (
    <article aria-label={t("Question")} className={`${CARD} my-2 flex gap-2 p-3`}>
      <MessageCircleQuestionMark aria-hidden className="mt-0.75 size-4 shrink-0 text-accent-ink" />
      <div className="flex min-w-0 flex-1 flex-col gap-2">
        <Markdown text={asked.question} />
        {closed?.outcome === "answered" ? (
          <p className="w-fit rounded-md bg-hover px-2.5 py-1 whitespace-pre-wrap wrap-anywhere">
            {closed.answer}
          </p>
        ) : (
          <p className="text-sm text-faint">
            {closed ? UNANSWERED[closed.outcome] : t("The run waits for an answer.")}
          </p>
        )}
      </div>
    </article>
  );
}

export function Answering({ sessionId, asked }: { sessionId: string; asked: Asked }) {
  const [typed, setTyped] = useDraft(`answer:${asked.question_id}`);
  const send = useMutation({
    mutationFn: (answer: string) => {
      const path = { id: sessionId, question_id: asked.question_id };
      const route = "/api/agent/sessions/{id}/questions/{question_id}";
      return unwrap(api.POST(route, { params: { path }, body: { answer } }));
    },
    onSuccess: () => setTyped(""),
  });
  const sent = send.isPending || send.isSuccess;
  return (
    <form
      aria-label={t("Your answer")}
      className="flex flex-col gap-2 rounded-lg border border-accent/30 bg-accent/5 p-2.5"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate(typed.trim());
      }}
    >
      <div className="flex max-h-[30vh] flex-wrap gap-2 overflow-y-auto p-px empty:hidden">
        {[...new Set(asked.choices)].map((choice) => (
          <Button
            key={choice}
            disabled={sent}
            className="h-auto! min-h-8 max-w-full py-1 text-left whitespace-normal! wrap-anywhere"
            onClick={() => send.mutate(choice)}
          >
            {choice}
          </Button>
        ))}
      </div>
      <div className="flex gap-2">
        <Input
          aria-label={t("Answer in your own words")}
          placeholder={t("Answer in your own words")}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Button type="submit" variant="primary" icon={ArrowUp} busy={sent} disabled={!typed.trim()}>
          {t("Answer")}
        </Button>
      </div>
      <ErrorNotice error={send.error} />
    </form>
  );
}
