import { CalendarClock, GitPullRequestArrow, MessageCircle } from "lucide-react";
import { Link } from "react-router";
import type { Session } from "@/api/types";
import { t } from "@/i18n";

const ICONS = { git_host: GitPullRequestArrow, automation: CalendarClock, chat: MessageCircle };

/** What began a session that began outside the workbench. */
export function TriggerFact(props: {
  trigger: NonNullable<Session["trigger"]>;
  className: string;
}) {
  const { kind, label, url } = props.trigger;
  const Icon = ICONS[kind];
  return (
    <span className={props.className} title={t("Started from {label}", { label })}>
      <Icon aria-hidden />
      {url ? (
        <Link
          to={url}
          target={url.startsWith("/") ? undefined : "_blank"}
          rel="noreferrer"
          className="max-w-48 truncate underline underline-offset-2 hover:text-ink"
        >
          {label}
        </Link>
      ) : (
        <span className="max-w-48 truncate">{label}</span>
      )}
    </span>
  );
}
