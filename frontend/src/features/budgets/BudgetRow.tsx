import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Building2, FolderGit2, Pencil, Play, User } from "lucide-react";
import { useState } from "react";
import { membersQuery } from "@/features/people/api";
import { reposQuery } from "@/features/repos/api";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { dateAndMinute, dollars, joinList } from "@/ui/format";
import { Row } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { type Budget, useRemoveBudget } from "./api";
import { ChangeBudgetDialog } from "./BudgetDialogs";
import { budgetName } from "./names";

const ICONS = { tenant: Building2, member: User, repo: FolderGit2, run: Play };

export function BudgetRow({ budget, editable }: { budget: Budget; editable: boolean }) {
  const [editing, setEditing] = useState(false);
  const remove = useRemoveBudget(budget.id);
  const member = useQuery(membersQuery).data?.find(({ id }) => id === budget.member_id);
  const repo = useQuery(reposQuery).data?.find(({ id }) => id === budget.repo_id);
  const subject = joinList([member?.username ?? [], repo?.name ?? []].flat());
  const name = budgetName(budget.scope, budget.period, subject || null);
  const actions = (
    <>
      <IconButton
        label={t("Edit {name}", { name })}
        icon={Pencil}
        onClick={() => setEditing(true)}
      />
      <RemoveButton
        name={name}
        consequence={t("What it capped is then held only by the other budgets.")}
        action={remove}
      />
    </>
  );
  return (
    <Row
      icon={ICONS[budget.scope]}
      title={name}
      detail={standing(budget)}
      actions={editable && actions}
    >
      {budget.spent !== null && (
        <Gauge name={name} spent={Number(budget.spent)} limit={Number(budget.limit)} />
      )}
      {editing && (
        <ChangeBudgetDialog budget={budget} name={name} onClose={() => setEditing(false)} />
      )}
    </Row>
  );
}

function standing({ spent, reserved, renews_at, ...budget }: Budget): string {
  const limit = dollars(Number(budget.limit));
  if (spent === null) return t("Up to {limit}", { limit });
  return [
    t("{spent} of {limit} spent", { spent: dollars(Number(spent)), limit }),
    Number(reserved) > 0 && t("{reserved} reserved", { reserved: dollars(Number(reserved)) }),
    renews_at && t("renews {time}", { time: dateAndMinute(new Date(renews_at)) }),
  ]
    .filter(Boolean)
    .join(" · ");
}

function Gauge({ name, spent, limit }: { name: string; spent: number; limit: number }) {
  const percent = spent < limit ? Math.floor((100 * spent) / limit) : 100;
  const tint = percent >= 100 ? "bg-bad" : percent >= 80 ? "bg-warn-wash" : "bg-accent";
  return (
    <div
      role="progressbar"
      aria-label={name}
      aria-valuenow={percent}
      className="h-1.5 overflow-hidden rounded-full bg-line"
    >
      <div className={clsx("h-full", tint)} style={{ width: `${percent}%` }} />
    </div>
  );
}
