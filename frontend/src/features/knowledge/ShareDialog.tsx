import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { membersQuery, teamsQuery } from "@/features/people/api";
import { t } from "@/i18n";
import { Checkbox, CheckboxGroup } from "@/ui/Checkbox";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { type Document, useShareDocument } from "./api";

export function ShareDialog({ document, onClose }: { document: Document; onClose(): void }) {
  const members = useQuery(membersQuery);
  const teams = useQuery(teamsQuery);
  const share = useShareDocument(document.id);
  const box = (field: "member_ids" | "team_ids", id: string, label: string) => (
    <Checkbox key={id} name={field} value={id} defaultChecked={document[field].includes(id)}>
      {label}
    </Checkbox>
  );
  // Saving before both lists have come would drop their grants.
  const form = (teamBoxes: ReactNode[], memberBoxes: ReactNode[]) => (
    <Form
      error={share.error}
      onSubmit={({ list, text }) =>
        share.mutate(
          {
            all_members: Boolean(text("all_members")),
            member_ids: list("member_ids"),
            team_ids: list("team_ids"),
          },
          { onSuccess: onClose },
        )
      }
      actions={<DialogActions submit={t("Save")} busy={share.isPending} />}
    >
      <Checkbox name="all_members" defaultChecked={document.all_members}>
        {t("Everyone")}
      </Checkbox>
      {teamBoxes.length > 0 && <CheckboxGroup label={t("Teams")}>{teamBoxes}</CheckboxGroup>}
      {memberBoxes.length > 0 && <CheckboxGroup label={t("Members")}>{memberBoxes}</CheckboxGroup>}
    </Form>
  );
  return (
    <Dialog
      title={t("Share {name}", { name: document.name })}
      description={t(
        "They and their agents can read it. Whoever loses it cannot go on with sessions that have read it.",
      )}
      onClose={onClose}
    >
      <Loaded query={teams}>
        {(allTeams) => (
          <Loaded query={members}>
            {(allMembers) =>
              form(
                allTeams.map(({ id, name }) => box("team_ids", id, name)),
                allMembers
                  .filter(({ id }) => id !== document.owner_id)
                  .map(({ id, username }) => box("member_ids", id, username)),
              )
            }
          </Loaded>
        )}
      </Loaded>
    </Dialog>
  );
}
