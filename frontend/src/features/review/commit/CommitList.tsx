import { useMutation } from "@tanstack/react-query";
import { GitCommitHorizontal, Undo2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Change } from "@/api/types";
import { PullRequestLink, PullRequestTrouble } from "@/features/hosts/PullRequestLink";
import { useAnnounceCommit } from "@/features/provenance/announce";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/Dialog";
import { EmptyState } from "@/ui/EmptyState";
import { shortHash } from "@/ui/format";
import { List, Row } from "@/ui/Page";
import { revertChange, useRefreshAfterCommit } from "./api";

type Committed = Pick<
  Change,
  "id" | "branch" | "message" | "commit" | "revert_commit" | "pull_request"
>;

interface Context {
  sessionId: string;
  canRevert: boolean;
}

export function CommitList({ commits, ...context }: Context & { commits: Committed[] }) {
  if (commits.length === 0) {
    return (
      <EmptyState icon={GitCommitHorizontal} title={t("No commits yet")}>
        {t("Accept some hunks and commit them. Each commit is listed here, and can be reverted.")}
      </EmptyState>
    );
  }
  return (
    <div className="overflow-y-auto p-3">
      <List empty={null}>
        {commits.map((change, index) => (
          <CommitRow key={change.id} change={change} newest={index === 0} {...context} />
        ))}
      </List>
    </div>
  );
}

function CommitRow({
  change,
  sessionId,
  canRevert,
  newest,
}: Context & { change: Committed; newest: boolean }) {
  const [asking, setAsking] = useState(false);
  const refresh = useRefreshAfterCommit(sessionId);
  const hash = shortHash(change.commit ?? "");
  const announce = useAnnounceCommit();
  const revert = useMutation({
    mutationFn: () => revertChange(change.id),
    onSuccess: (made) => {
      const values = { commit: shortHash(made.commit), branch: made.branch };
      announce(t("Reverted with {commit} on {branch}", values), made);
      return refresh();
    },
  });
  return (
    <Row
      icon={GitCommitHorizontal}
      title={
        <Link to={`/changes/${change.id}`} className="-outline-offset-2 hover:underline">
          {change.message.split("\n")[0]}
        </Link>
      }
      detail={
        <>
          <code title={change.commit ?? ""}>{hash}</code> · <code>{change.branch}</code> ·{" "}
          <Link to={`/commits/${change.commit}`} className="underline hover:text-ink">
            {t("Story and receipt")}
          </Link>
          {change.pull_request && (
            <>
              {" "}
              · <PullRequestLink pull={change.pull_request} />
            </>
          )}
        </>
      }
      actions={
        change.revert_commit ? (
          <Badge>{t("Reverted by {commit}", { commit: shortHash(change.revert_commit) })}</Badge>
        ) : (
          canRevert && (
            <Button size="sm" icon={Undo2} onClick={() => setAsking(true)}>
              {t("Revert")}
            </Button>
          )
        )
      }
    >
      {newest && <PullRequestTrouble pull={change.pull_request} />}
      {asking && (
        <ConfirmDialog
          title={t("Revert {commit}?", { commit: hash })}
          description={t("A new commit on {branch} undoes it. The history is kept.", {
            branch: change.branch,
          })}
          confirm={t("Revert")}
          action={revert}
          onClose={() => setAsking(false)}
        />
      )}
    </Row>
  );
}
