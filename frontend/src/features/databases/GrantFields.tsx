import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { membersQuery, teamsQuery } from "@/features/people/api";
import { reposQuery } from "@/features/repos/api";
import { t } from "@/i18n";
import { Checkbox, CheckboxGroup } from "@/ui/Checkbox";
import type { FormValues } from "@/ui/Form";
import type { Database } from "./api";

export function readGrants(values: FormValues) {
  return {
    all_repos: values.text("all_repos") !== "",
    repo_ids: values.list("repo_ids"),
    all_members: values.text("all_members") !== "",
    member_ids: values.list("member_ids"),
    team_ids: values.list("team_ids"),
  };
}

export function GrantFields({ database }: { database?: Database }) {
  const repos = useQuery(reposQuery).data;
  const teams = useQuery(teamsQuery).data;
  const members = useQuery(membersQuery).data?.map(({ id, username }) => ({ id, name: username }));
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <CheckboxGroup label={t("On these repositories")}>
        <AllOr name="all_repos" label={t("All repositories")} all={database?.all_repos}>
          <Choices name="repo_ids" choices={repos} chosen={database?.repo_ids} />
        </AllOr>
      </CheckboxGroup>
      <CheckboxGroup label={t("For these people")}>
        <AllOr name="all_members" label={t("All members")} all={database?.all_members}>
          <Choices name="team_ids" choices={teams} chosen={database?.team_ids} aside={t("Team")} />
          <Choices name="member_ids" choices={members} chosen={database?.member_ids} />
        </AllOr>
      </CheckboxGroup>
    </div>
  );
}

function AllOr(props: { name: string; label: string; all?: boolean; children: ReactNode }) {
  const [all, setAll] = useState(props.all ?? false);
  return (
    <>
      <Checkbox name={props.name} checked={all} onChange={() => setAll(!all)}>
        {props.label}
      </Checkbox>
      {!all && props.children}
    </>
  );
}

interface ChoicesProps {
  name: string;
  choices?: { id: string; name: string }[];
  chosen?: string[];
  aside?: string;
}

function Choices({ name, choices, chosen = [], aside }: ChoicesProps) {
  // Saving before the choices have loaded must not withdraw the grants.
  if (!choices) return chosen.map((id) => <input key={id} type="hidden" name={name} value={id} />);
  return choices.map(({ id, name: label }) => (
    <Checkbox key={id} name={name} value={id} defaultChecked={chosen.includes(id)} aside={aside}>
      {label}
    </Checkbox>
  ));
}
