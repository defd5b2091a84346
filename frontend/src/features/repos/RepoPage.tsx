import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Lock } from "lucide-react";
import { useParams } from "react-router";
import { RepoHost } from "@/features/hosts/RepoHost";
import { RepoToolRules } from "@/features/policy/Rules";
import { AllowedModels } from "@/features/routing/AllowedModels";
import { t } from "@/i18n";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { PageTabs, useTab } from "@/ui/PageTabs";
import { holds, repoQuery } from "./api";
import { CommandList } from "./CommandList";
import { CommitRules } from "./CommitRules";
import { Environment } from "./Environment";
import { General } from "./General";
import { Grants } from "./Grants";
import { PathRules } from "./PathRules";

const TABS = [
  { name: "general", label: t("General"), Panel: General },
  { name: "host", label: t("Git host"), Panel: RepoHost },
  { name: "commands", label: t("Commands"), Panel: CommandList },
  { name: "environment", label: t("Environment"), Panel: Environment },
  { name: "grants", label: t("Grants"), Panel: Grants },
  { name: "rules", label: t("Path rules"), Panel: PathRules },
  { name: "tools", label: t("Tool rules"), Panel: RepoToolRules },
  { name: "models", label: t("Models"), Panel: AllowedModels },
  { name: "commits", label: t("Commit rules"), Panel: CommitRules },
] as const;

export function RepoPage() {
  const { id = "" } = useParams();
  const query = useQuery(repoQuery(id));
  const tab = useTab<(typeof TABS)[number]>(TABS);
  return (
    <Loaded query={query}>
      {(repo) => (
        <Page wide key={id} title={repo.name} description={t("Repository settings")}>
          {holds(repo, "admin") ? (
            <>
              <PageTabs label={t("Repository settings")} tabs={TABS} current={tab} />
              <div
                className={clsx("-mt-2 flex flex-col gap-6", tab.name !== "rules" && "max-w-3xl")}
              >
                <tab.Panel repo={repo} />
              </div>
            </>
          ) : (
            <EmptyState icon={Lock} title={t("Only its admins see these settings")}>
              {t("Ask one of them if you need something changed.")}
            </EmptyState>
          )}
        </Page>
      )}
    </Loaded>
  );
}
