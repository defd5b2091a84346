import { t } from "@/i18n";
import type { Kind } from "./api";

interface KindFacts {
  label: string;
  /** Of the vendor's own service. */
  url: string;
  token: string;
  webhook: string;
}

export const KINDS: Record<Kind, KindFacts> = {
  github: {
    label: "GitHub",
    url: "https://github.com",
    token: t(
      "It must write Contents, Issues, Pull requests and Webhooks, and read Actions. A classic one needs the scope repo.",
    ),
    webhook: t("Choose the content type application/json."),
  },
  gitlab: {
    label: "GitLab",
    url: "https://gitlab.com",
    token: t("It needs the scope api. Only a Maintainer's can add webhooks."),
    webhook: t("Give the secret as the signing token, or else as the secret token."),
  },
  gitea: {
    label: "Gitea / Forgejo",
    url: "",
    token: t("It needs the scopes write:repository, write:issue and read:user."),
    webhook: t("Choose the content type application/json."),
  },
};
