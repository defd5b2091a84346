import clsx from "clsx";
import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleStop,
  LoaderCircle,
  MessageCircleQuestionMark,
  ShieldQuestionMark,
} from "lucide-react";
import type { Session } from "@/api/types";
import { t } from "@/i18n";

const LOOKS = {
  new: { label: t("Not started"), Icon: CircleDashed, tint: "text-faint" },
  queued: { label: t("Queued"), Icon: LoaderCircle, tint: "animate-spin text-faint" },
  running: { label: t("Running"), Icon: LoaderCircle, tint: "animate-spin text-accent-ink" },
  waiting: { label: t("Needs approval"), Icon: ShieldQuestionMark, tint: "text-warn" },
  asking: { label: t("Has a question"), Icon: MessageCircleQuestionMark, tint: "text-warn" },
  succeeded: { label: t("Finished"), Icon: CircleCheck, tint: "text-good" },
  failed: { label: t("Failed"), Icon: CircleAlert, tint: "text-bad" },
  stopped: { label: t("Stopped"), Icon: CircleStop, tint: "text-faint" },
};

function lookOf(session: Session) {
  if (session.last_run?.waiting_for === "question") return LOOKS.asking;
  if (session.status !== "idle") return LOOKS[session.status];
  const ended = session.last_run?.status;
  return ended === "succeeded" || ended === "failed" || ended === "stopped"
    ? LOOKS[ended]
    : LOOKS.new;
}

export function titleOf(session: Session): string {
  return session.title || t("New session");
}

export function SessionStatusIcon({ session }: { session: Session }) {
  const { label, Icon, tint } = lookOf(session);
  return (
    <span
      role="img"
      aria-label={label}
      title={label}
      className="grid size-4 shrink-0 place-items-center"
    >
      <Icon aria-hidden className={clsx("size-3.5", tint)} />
    </span>
  );
}
