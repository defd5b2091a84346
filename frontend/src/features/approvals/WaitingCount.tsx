import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { approvalsQuery } from "./api";

/** For a narrow screen, where the sidebar and its count are out of sight. */
export function WaitingLink() {
  const count = useQuery(approvalsQuery).data?.length;
  if (!count) return null;
  return (
    <Link to="/approvals" className="flex h-8 items-center gap-1.5 px-2 text-sm text-muted">
      {t("Approvals")}
      <Badge tone="warn">{count}</Badge>
    </Link>
  );
}

export function WaitingCount() {
  const count = useQuery(approvalsQuery).data?.length;
  if (!count) return null;
  return (
    <span className="ml-auto flex">
      <Badge tone="warn">{count}</Badge>
    </span>
  );
}
