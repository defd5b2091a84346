import { useQuery } from "@tanstack/react-query";
import { Plus, User, Users } from "lucide-react";
import { useState } from "react";
import type { Grant, Repository } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { EmptyState } from "@/ui/EmptyState";
import { Form, type FormValues, Select, SelectField } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { toastError } from "@/ui/toastError";
import { grantsQuery, LEVELS, type Level, useRevokeGrant, useSetGrant } from "./api";
import { decodeSubject, SubjectField, useSubjectName } from "./subjects";

const holderOf = ({ member_id, team_id }: Grant) => `${team_id ? 0 : 1}${member_id ?? team_id}`;

const LEVEL_OPTIONS = LEVELS.map(({ level, label }) => (
  <option key={level} value={level}>
    {label}
  </option>
));

export function Grants({ repo: { id: repoId } }: { repo: Repository }) {
  const query = useQuery(grantsQuery(repoId));
  const [adding, setAdding] = useState(false);
  const empty = (
    <EmptyState icon={Users} title={t("No grants")}>
      {t("Only owners and admins can use this repository. Add a grant to let others in.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("Grants")}
      description={t("Owners and admins need none. Everyone else needs one.")}
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {t("Add a grant")}
        </Button>
      }
    >
      <Loaded query={query}>
        {(grants) => (
          <List empty={empty}>
            {/* A new level is a new grant, which must keep its row and its place. */}
            {grants
              .toSorted((a, b) => holderOf(a).localeCompare(holderOf(b)))
              .map((grant) => (
                <GrantRow key={holderOf(grant)} repoId={repoId} grant={grant} />
              ))}
          </List>
        )}
      </Loaded>
      {adding && <GrantDialog repoId={repoId} onClose={() => setAdding(false)} />}
    </Section>
  );
}

function GrantRow({ repoId, grant }: { repoId: string; grant: Grant }) {
  const name = useSubjectName()(grant);
  const revoke = useRevokeGrant(repoId, grant.id);
  const change = useSetGrant(repoId);
  const setLevel = (level: Level) => change.mutate({ ...grant, level }, { onError: toastError });
  return (
    <Row
      icon={grant.team_id ? Users : User}
      title={name}
      actions={
        <>
          <Select
            aria-label={t("Level of {name}", { name })}
            className="w-58"
            value={change.isPending ? change.variables.level : grant.level}
            onChange={(event) => setLevel(event.target.value as Level)}
          >
            {LEVEL_OPTIONS}
          </Select>
          <RemoveButton
            verb={t("Revoke")}
            name={t("the grant of {name}", { name })}
            consequence={t("It takes effect at once, for running agents too.")}
            action={revoke}
          />
        </>
      }
    />
  );
}

function GrantDialog({ repoId, onClose }: { repoId: string; onClose(): void }) {
  const grant = useSetGrant(repoId);
  const save = (values: FormValues) =>
    grant.mutate(
      { level: values.text("level") as Level, ...decodeSubject(values.text("subject")) },
      { onSuccess: onClose },
    );
  return (
    <Dialog
      title={t("Add a grant")}
      description={t("It replaces any grant that the member or team holds here.")}
      onClose={onClose}
    >
      <Form
        error={grant.error}
        onSubmit={save}
        actions={<DialogActions submit={t("Grant")} busy={grant.isPending} />}
      >
        <SubjectField label={t("Member or team")} />
        <SelectField
          name="level"
          label={t("Level")}
          hint={t("Viewers and auditors can only read, whatever their grant.")}
          defaultValue="commit"
        >
          {LEVEL_OPTIONS}
        </SelectField>
      </Form>
    </Dialog>
  );
}
