import { toast } from "sonner";
import type { PullRequest } from "@/features/hosts/api";
import { troubleWith } from "@/features/hosts/PullRequestLink";
import { t } from "@/i18n";

export function announcePullRequest(pull: PullRequest) {
  const { url, number } = pull;
  const trouble = troubleWith(pull);
  if (trouble || !url) {
    const news = t("The pull request is not up to date. It is tried again by itself.");
    toast.warning(news, { description: trouble, duration: 15_000 });
    return;
  }
  toast.success(t("Pull request #{number}", { number: String(number) }), {
    action: { label: t("Open it"), onClick: () => window.open(url, "_blank", "noreferrer") },
    duration: 15_000,
  });
}
