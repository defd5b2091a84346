import { useNavigate } from "react-router";
import { toast } from "sonner";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";

/** Says that a commit has landed, and does not let a missing receipt pass unseen. */
export function useAnnounceCommit() {
  const navigate = useNavigate();
  return (news: string, { commit, receipt }: Pick<Schemas["Reverted"], "commit" | "receipt">) => {
    if (receipt.status === "pushed") return toast.success(news);
    return toast.warning(news, {
      description: t("Its receipt is not in the repository. It can be downloaded."),
      action: { label: t("Receipt"), onClick: () => navigate(`/commits/${commit}`) },
      duration: 15_000,
    });
  };
}
