import type { Session } from "@/api/types";
import { useStartSession } from "@/features/sessions/api";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { ErrorNotice, Notice } from "@/ui/Notice";

/** The way on when a session's history holds a file that its member may no longer read. */
export function TakeOver({ session }: { session: Session }) {
  const start = useStartSession();
  const { repo_id, change_id, model_id, route_id } = session;
  const choice = route_id ? { route_id } : { model_id: model_id ?? undefined };
  const action = (
    <Button
      size="sm"
      busy={start.isPending}
      onClick={() => start.mutate({ repo_id, change_id, ...choice })}
    >
      {t("Continue in a new session")}
    </Button>
  );
  return (
    <>
      <Notice tone="warn" action={action}>
        {t("This conversation cannot go to a model again. A new session can take over its change.")}
      </Notice>
      <ErrorNotice error={start.error} />
    </>
  );
}
