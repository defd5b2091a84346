import type { Schemas } from "@/api/types";
import { PullRequestLink } from "@/features/hosts/PullRequestLink";
import { rich, t } from "@/i18n";
import { Checkbox } from "@/ui/Checkbox";
import { TextField } from "@/ui/Form";

type Plan = Schemas["CommitPlan"];

export interface Aim {
  branch: string;
  pull_request: boolean;
}

export function firstAim(plan: Plan): Aim {
  const elsewhere = plan.protected || plan.suggest_pull_request;
  return {
    branch: elsewhere ? plan.new_branch : plan.branch,
    pull_request: plan.suggest_pull_request || plan.pull_request !== null,
  };
}

interface DestinationProps {
  plan: Plan;
  defaultBranch?: string;
  aim: Aim;
  onChange(aim: Aim): void;
}

export function Destination({ plan, defaultBranch, aim, onChange }: DestinationProps) {
  const branch = aim.branch.trim();
  const existing = branch === plan.branch && plan.pull_request?.url ? plan.pull_request : null;
  // The default branch can have no pull request, so asking for one moves the commit off it.
  const ask = (pull_request: boolean) =>
    onChange({
      pull_request,
      branch: pull_request && branch === defaultBranch ? plan.new_branch : aim.branch,
    });
  const hint = existing
    ? rich("This updates: <link></link>", { link: () => <PullRequestLink pull={existing} /> })
    : plan.protected
      ? t("{branch} is protected, so this goes to a new branch.", { branch: plan.branch })
      : t("A new name creates the branch.");
  return (
    <>
      <TextField
        required
        name="branch"
        label={t("Branch")}
        hint={hint}
        value={aim.branch}
        onChange={({ target: { value } }) => onChange({ ...aim, branch: value })}
        className="font-mono text-sm"
      />
      {plan.git_host_kind && !existing && (
        <div className="-mx-2 -mt-2">
          <Checkbox checked={aim.pull_request} onChange={(event) => ask(event.target.checked)}>
            {t("Open a pull request")}
          </Checkbox>
          {aim.pull_request && (
            <p className="pl-8 text-sm text-faint">
              {t(
                "It shows this message, the checks and the agent's summary, but nothing that a path rule restricts.",
              )}
            </p>
          )}
        </div>
      )}
    </>
  );
}
