import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef } from "react";
import { useNavigate } from "react-router";
import { toast } from "sonner";
import { api, byId, unwrap } from "@/api/client";
import type { Session } from "@/api/types";
import { t, translateProblem } from "@/i18n";
import { useDraft } from "@/ui/useDraft";
import { sessionsQuery } from "./api";
import { titleOf } from "./status";

const permitted = () => globalThis.Notification?.permission === "granted";

/** A browser asks for the permission only in answer to a click or a key, so call `toggle` from one. */
export function useNotificationSwitch() {
  const [wanted, setWanted] = useDraft("notifications");
  const on = !!wanted && permitted();
  async function toggle() {
    if (on) return setWanted("");
    await globalThis.Notification?.requestPermission();
    setWanted(permitted() ? "on" : "");
    if (permitted())
      toast(t("You will be told when a run ends or needs you, while this tab is open."));
    else
      toast.error(
        t(
          "The browser blocks notifications. Allow them in its settings for this site, which must use HTTPS or localhost.",
        ),
      );
  }
  return { on, toggle };
}

/** With one `tag`, several tabs show one notification. */
export function notify(title: string, body: string, tag: string | undefined, go: () => void) {
  const open = () => {
    focus();
    go();
  };
  try {
    new Notification(title, { body, tag }).onclick = open;
  } catch {
    // Phones allow one only from a service worker.
    toast(title, { description: body, action: { label: t("Open the session"), onClick: open } });
  }
}

/** Tells of each of the member's runs that ends, or asks, while they are looking elsewhere. */
export function useRunNotifications() {
  const navigate = useNavigate();
  const { on } = useNotificationSwitch();
  const { data: sessions } = useInfiniteQuery({
    ...sessionsQuery("mine"),
    refetchIntervalInBackground: on,
  });
  const toldUpTo = useRef<number>(undefined);
  const asking = useRef<string[]>(undefined);

  const tell = useEffectEvent(async (session: Session) => {
    const path = `/sessions/${session.id}`;
    if (!on || (document.hasFocus() && location.pathname === path)) return;
    notify(titleOf(session), await newsOf(session), session.last_run?.id, () => navigate(path));
  });

  useEffect(() => {
    if (!sessions) return;
    // By the server's clock, so that an old session entering the list is no news.
    const endOf = ({ last_run }: Session) => Date.parse(last_run?.ended_at ?? "") || 0;
    const before = toldUpTo.current;
    const latest = sessions.map((session) =>
      Math.max(endOf(session), Date.parse(session.created_at)),
    );
    toldUpTo.current = Math.max(before ?? 0, ...latest);
    if (before !== undefined) sessions.filter((session) => endOf(session) > before).forEach(tell);
    const [known, now] = [asking.current, sessions.filter(hasQuestion)];
    asking.current = now.map(({ id }) => id);
    if (known) now.filter(({ id }) => !known.includes(id)).forEach(tell);
  }, [sessions]);
}

const hasQuestion = (session: Session) => session.last_run?.waiting_for === "question";

async function newsOf({ last_run: run, change_id }: Session): Promise<string> {
  if (run?.waiting_for === "question") return t("The agent has a question for you.");
  if (run?.status === "failed")
    return t("The run failed and needs you: {cause}", {
      cause: run.error ? translateProblem(run.error) : "",
    });
  if (run?.status === "stopped") return t("Run stopped");
  const change = await unwrap(api.GET("/api/changes/{id}", byId(change_id))).catch(() => null);
  const count = change?.files
    .flatMap(({ hunks }) => hunks)
    .filter(({ decision }) => decision === "pending").length;
  return count
    ? t("{count, plural, one {# hunk waits} other {# hunks wait}} for your review.", { count })
    : t("Run finished");
}
