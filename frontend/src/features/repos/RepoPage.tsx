import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Lock } from "lucide-react";
import { Link, useParams, useSearchParams } from "react-router";
import { RepoToolRules } from "@/features/policy/Rules";
import { AllowedModels } from "@/features/routing/AllowedModels";
import { t } from "@/i18n";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { holds, repoQuery } from "./api";
import { CommandList } from "./CommandList";
import { CommitRules } from "./CommitRules";
import { Environment } from "./Environment";
import { General } from "./General";
import { Grants } from "./Grants";
import { PathRules } from "./PathRules";

const TABS = [
  { name: "general", label: t("General"), Panel: General },
  { name: "commands", label: t("Commands"), Panel: CommandList },
  { name: "environment", label: t("Environment"), Panel: Environment },
  { name: "grants", label: t("Grants"), Panel: Grants },
  { name: "rules", label: t("Path rules"), Panel: PathRules },
  { name: "tools", label: t("Tool rules"), Panel: RepoToolRules },
  { name: "models", label: t("Models"), Panel: AllowedModels },
  { name: "commits", label: t("Commit rules"), Panel: CommitRules },
] as const;

const TAB = clsx(
  "-mb-px border-b-2 border-transparent px-2.5 py-2 font-medium text-muted -outline-offset-2",
  "hover:text-ink aria-[current]:border-accent aria-[current]:text-ink max-sm:px-0 max-sm:text-sm",
);

export function RepoPage() {
  const { id = "" } = useParams();
  const [search] = useSearchParams();
  const query = useQuery(repoQuery(id));
  const tab = TABS.find(({ name }) => name === search.get("tab")) ?? TABS[0];
  return (
    <Loaded query={query}>
      {(repo) => (
        <Page wide key={id} title={repo.name} description={t("Repository settings")}>
          {holds(repo, "admin") ? (
            <>
              <nav
                aria-label={t("Repository settings")}
                className="flex flex-wrap border-b max-sm:gap-x-4"
              >
                {TABS.map(({ name, label }) => (
                  <Link
                    key={name}
                    to={`?tab=${name}`}
                    aria-current={name === tab.name ? "page" : undefined}
                    className={TAB}
                  >
                    {label}
                  </Link>
                ))}
              </nav>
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
