import { useQuery } from "@tanstack/react-query";
import { Bot, Link2, Plus, User } from "lucide-react";
import { useState } from "react";
import type { Member, Role } from "@/api/types";
import { useMe } from "@/features/auth/me";
import { ROLE_NAMES } from "@/features/auth/roles";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { ConfirmDialog, Dialog, DialogActions } from "@/ui/Dialog";
import { FieldRow, Form, type FormValues, Select, SelectField, TextField } from "@/ui/Form";
import { day, joinList } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { List, Page, Row } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { toastError } from "@/ui/toastError";
import {
  membersQuery,
  ROLES,
  teamsQuery,
  useAddMember,
  useChangeRole,
  useRemoveMember,
  useRenewInvitation,
} from "./api";
import { announceMailed, Invitation, InviteAgainDialog, InviteeField } from "./Invitation";
import { LoginActions } from "./LoginActions";

export function MembersPage() {
  const query = useQuery(membersQuery);
  const [adding, setAdding] = useState(false);
  return (
    <Page
      title={t("Members")}
      description={t("The people and bots of this tenant.")}
      action={
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          {t("Add a member")}
        </Button>
      }
    >
      <Loaded query={query}>
        {(members) => (
          <List empty={null}>
            {members.map((member) => (
              <MemberRow key={member.id} member={member} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <AddMemberDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}

/** Only an owner can make an owner. */
function RoleOptions() {
  const owner = useMe().member.role === "owner";
  return ROLES.filter(({ role }) => owner || role !== "owner").map(({ role }) => (
    <option key={role} value={role}>
      {ROLE_NAMES[role]}
    </option>
  ));
}

function MemberRow({ member }: { member: Member }) {
  const { member: me, mail } = useMe();
  const [inviting, setInviting] = useState(false);
  const changeRole = useChangeRole(member.id);
  const remove = useRemoveMember(member.id);
  const renew = useRenewInvitation(member.id);
  const { data: teams = [] } = useQuery(teamsQuery);
  const [steppingDown, setSteppingDown] = useState<Role>();
  const expiry = member.invitation_expires_at ? new Date(member.invitation_expires_at) : undefined;
  const lapsed = !member.joined && (!expiry || expiry < new Date());
  const ownTeams = teams.filter(({ member_ids }) => member_ids?.includes(member.id));
  const invitable =
    !member.joined || (member.kind === "person" && !member.has_password && member.id !== me.id);
  const detail = [
    member.email,
    expiry && !lapsed && t("The link works until {time}", { time: day(expiry) }),
    joinList(ownTeams.map(({ name }) => name)),
  ];
  const choose = (role: Role) =>
    member.id === me.id ? setSteppingDown(role) : changeRole.mutate(role, { onError: toastError });
  const outranked = member.role === "owner" && me.role !== "owner";

  const controls = (
    <>
      {member.id !== me.id && <LoginActions member={member} />}
      {invitable && (
        <Button
          size="sm"
          variant="ghost"
          icon={Link2}
          busy={renew.isPending}
          onClick={() => (mail ? setInviting(true) : renew.mutate("", { onError: toastError }))}
        >
          {t("New link")}
        </Button>
      )}
      <Select
        aria-label={t("Role of {name}", { name: member.username })}
        className="w-28"
        value={changeRole.isPending ? changeRole.variables : member.role}
        onChange={(event) => choose(event.target.value as Role)}
      >
        <RoleOptions />
      </Select>
      <RemoveButton
        name={member.username}
        consequence={t("Their tokens and grants go too. What they did stays in the audit.")}
        action={remove}
      />
    </>
  );
  return (
    <Row
      icon={member.kind === "bot" ? Bot : User}
      title={member.username}
      badges={
        <>
          {member.id === me.id && <Badge>{t("You")}</Badge>}
          {member.kind === "bot" && <Badge>{t("Bot")}</Badge>}
          {member.sso_linked && <Badge>{t("Single sign-on")}</Badge>}
          {lapsed && <Badge tone="warn">{t("Invitation expired")}</Badge>}
          {!member.joined && !lapsed && <Badge tone="accent">{t("Invited")}</Badge>}
        </>
      }
      detail={detail.filter(Boolean).join(" · ")}
      actions={outranked ? <span className="text-muted">{t("Owner")}</span> : controls}
    >
      {steppingDown && (
        <ConfirmDialog
          title={t("Change your own role to {role}?", { role: ROLE_NAMES[steppingDown] })}
          description={t("You may not be able to change it back yourself.")}
          confirm={t("Change role")}
          action={{
            ...changeRole,
            mutate: (_, options) => changeRole.mutate(steppingDown, options),
          }}
          onClose={() => setSteppingDown(undefined)}
        />
      )}
      {inviting && (
        <InviteAgainDialog member={member} renew={renew} onClose={() => setInviting(false)} />
      )}
      {renew.data?.invitation_url && (
        <Invitation
          username={member.username}
          url={renew.data.invitation_url}
          onClose={renew.reset}
        />
      )}
    </Row>
  );
}

function AddMemberDialog({ onClose }: { onClose(): void }) {
  const [role, setRole] = useState<Role>("developer");
  const [kind, setKind] = useState<Member["kind"]>("person");
  const add = useAddMember();
  const save = (values: FormValues) =>
    add.mutate(
      { username: values.text("username"), role, kind, email: values.text("email") },
      {
        onSuccess(added) {
          announceMailed(added);
          if (!added.invitation_url) onClose();
        },
      },
    );

  if (add.data?.invitation_url) {
    return (
      <Invitation username={add.data.username} url={add.data.invitation_url} onClose={onClose} />
    );
  }
  return (
    <Dialog
      title={t("Add a member")}
      description={t("A person gets an invitation link. A bot works through an API token.")}
      onClose={onClose}
    >
      <Form
        error={add.error}
        onSubmit={save}
        actions={<DialogActions submit={t("Add member")} busy={add.isPending} />}
      >
        <FieldRow>
          <TextField name="username" label={t("Username")} autoCapitalize="none" required />
          <SelectField
            name="kind"
            label={t("Kind")}
            value={kind}
            onChange={(event) => setKind(event.target.value as Member["kind"])}
          >
            <option value="person">{t("Person")}</option>
            <option value="bot">{t("Bot")}</option>
          </SelectField>
        </FieldRow>
        {kind === "person" && <InviteeField />}
        <SelectField
          name="role"
          label={t("Role")}
          hint={ROLES.find((each) => each.role === role)?.may}
          value={role}
          onChange={(event) => setRole(event.target.value as Role)}
        >
          <RoleOptions />
        </SelectField>
      </Form>
    </Dialog>
  );
}
