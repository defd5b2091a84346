import { useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { ROLE_NAMES } from "@/features/auth/roles";
import { teamsQuery } from "@/features/people/api";
import { t } from "@/i18n";
import { Button, IconButton } from "@/ui/Button";
import { type FormValues, Input, Select } from "@/ui/Form";
import { ErrorNotice } from "@/ui/Notice";
import type { MappedRole, Mapping } from "./api";

const ROLES: MappedRole[] = ["admin", "developer", "auditor", "viewer"];

export function RoleOptions() {
  return ROLES.map((role) => (
    <option key={role} value={role}>
      {ROLE_NAMES[role]}
    </option>
  ));
}

export function readMappings(values: FormValues): Mapping[] {
  const [roles, teams] = [values.list("role"), values.list("team_id")];
  return values.list("group").map((group, at) => ({
    group,
    role: (roles[at] as MappedRole) || null,
    team_id: teams[at] || null,
  }));
}

export function Mappings({ saved }: { saved: Mapping[] }) {
  const { data: teams, error } = useQuery(teamsQuery);
  // Saving before the teams have loaded must keep each mapping, and its team.
  const choicesFor = ({ team_id }: Mapping) =>
    teams ?? (team_id ? [{ id: team_id, name: "…" }] : []);
  const [rows, setRows] = useState(saved.map((mapping, key) => ({ key, ...mapping })));
  const add = () => setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, group: "" }]);
  return (
    <fieldset className="flex min-w-0 flex-col items-start gap-2">
      <legend className="mb-1.5 text-sm font-medium">{t("Groups")}</legend>
      <ErrorNotice error={error} />
      {rows.map((row) => (
        <div
          key={row.key}
          className="flex w-full flex-wrap items-center gap-2 max-sm:rounded-lg max-sm:border max-sm:bg-sunken max-sm:p-2"
        >
          <Input
            name="group"
            aria-label={t("Group at the provider")}
            placeholder={t("Group at the provider")}
            defaultValue={row.group}
            className="flex-1 basis-56"
            required
          />
          <Select
            name="role"
            aria-label={t("Role that it gives")}
            defaultValue={row.role ?? ""}
            className="flex-1 basis-24"
          >
            <option value="">{t("No role")}</option>
            <RoleOptions />
          </Select>
          <Select
            name="team_id"
            aria-label={t("Team that it gives")}
            defaultValue={row.team_id ?? ""}
            className="min-w-0 flex-1 basis-24"
          >
            <option value="">{t("No team")}</option>
            {choicesFor(row).map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
          <IconButton
            label={t("Remove this group")}
            icon={X}
            onClick={() => setRows(rows.filter((each) => each !== row))}
          />
        </div>
      ))}
      <Button size="sm" icon={Plus} onClick={add}>
        {t("Map a group")}
      </Button>
      <p className="text-sm text-faint">
        {t("Read at each login. The highest role counts, and owners stay owners.")}
      </p>
    </fieldset>
  );
}
