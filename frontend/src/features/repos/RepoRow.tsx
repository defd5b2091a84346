import { FolderGit2, RefreshCw, Settings2 } from "lucide-react";
import { Link } from "react-router";
import type { Repository } from "@/api/types";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { buttonClass, IconButton } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Row } from "@/ui/Page";
import { Spinner } from "@/ui/Spinner";
import { toastError } from "@/ui/toastError";
import { holds, useSyncRepo } from "./api";

const YOU_MAY: Record<string, string> = {
  read: t("You may read"),
  propose: t("You may propose"),
  commit: t("You may commit"),
};

export function RepoRow({ repo, linked = true }: { repo: Repository; linked?: boolean }) {
  const sync = useSyncRepo(repo.id);
  const controls = (
    <>
      <IconButton
        label={t("Sync {name}", { name: repo.name })}
        icon={RefreshCw}
        busy={sync.isPending}
        onClick={() => sync.mutate(undefined, { onError: toastError })}
      />
      {linked && (
        <Link
          to={`/settings/repos/${repo.id}`}
          aria-label={t("Settings of {name}", { name: repo.name })}
          className={buttonClass({ size: "sm" })}
        >
          <Settings2 aria-hidden className="size-3.5" />
          {t("Settings")}
        </Link>
      )}
    </>
  );
  return (
    <Row
      icon={FolderGit2}
      title={repo.name}
      badges={<Status status={repo.status} />}
      detail={[repo.default_branch, repo.url].filter(Boolean).join(" · ")}
      actions={holds(repo, "admin") ? controls : <Badge>{YOU_MAY[repo.level ?? "read"]}</Badge>}
    >
      {repo.message && repo.status !== "syncing" && (
        <Notice tone={repo.status === "failed" ? "bad" : "info"}>{repo.message}</Notice>
      )}
    </Row>
  );
}

function Status({ status }: Pick<Repository, "status">) {
  if (status === "ready") return <Badge tone="good">{t("Ready")}</Badge>;
  if (status === "failed") return <Badge tone="bad">{t("Failed")}</Badge>;
  return (
    <Badge role="status">
      <Spinner />
      {t("Syncing")}
    </Badge>
  );
}
