import { useMutation, useQuery } from "@tanstack/react-query";
import { Building2, LifeBuoy, LockKeyhole, Mail, Smartphone } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { changePassword, startSso } from "@/features/auth/api";
import { useMe } from "@/features/auth/me";
import { LinkedAccounts } from "@/features/linking/LinkedAccounts";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { TextField } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { List, Page, Row } from "@/ui/Page";
import { toastError } from "@/ui/toastError";
import { type Account, accountQuery, useChangeAddress } from "./api";
import { ProofDialog } from "./ProofDialog";
import { RenewDialog, SetUpDialog, TurnOffDialog } from "./SecondFactor";

export function AccountPage() {
  const byPassword = useMe().login === "password";
  const query = useQuery({ ...accountQuery, enabled: byPassword });
  return (
    <Page title={t("Account")} description={t("How you log in, in all of your tenants.")}>
      {byPassword ? (
        <Loaded query={query}>{(account) => <Settings account={account} />}</Loaded>
      ) : (
        <Notice title={t("You came in through single sign-on")}>
          {t(
            "That opens this tenant only. If you also have a password here, log in with it to change your account or to reach your other tenants.",
          )}
        </Notice>
      )}
      <LinkedAccounts />
    </Page>
  );
}

const DIALOGS = {
  password: PasswordDialog,
  address: AddressDialog,
  setUp: SetUpDialog,
  renew: RenewDialog,
  turnOff: TurnOffDialog,
};

function Settings({ account }: { account: Account }) {
  const { mail, has_provider } = useMe();
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const Opened = open && DIALOGS[open];
  const opener = (dialog: keyof typeof DIALOGS, label: string) => (
    <Button size="sm" onClick={() => setOpen(dialog)}>
      {label}
    </Button>
  );
  const waiting = account.unconfirmed_email;
  const none = mail ? t("None yet") : t("This server sends no mail, so it cannot confirm one.");
  return (
    <>
      <List empty={null}>
        <Row
          icon={LockKeyhole}
          title={t("Password")}
          actions={opener("password", t("Change password"))}
        />
        <Row
          icon={Mail}
          title={t("E-mail address")}
          detail={
            waiting
              ? t("Open the link that was sent to {address}.", { address: waiting })
              : (account.email ?? none)
          }
          actions={(mail || account.email) && opener("address", t("Change address"))}
        />
        <Row
          icon={Smartphone}
          title={t("Second factor")}
          badges={account.second_factor && <Badge tone="good">{t("In force")}</Badge>}
          detail={t("A code from an authenticator app, asked for with your password.")}
          actions={
            account.second_factor
              ? opener("turnOff", t("Turn off"))
              : opener("setUp", t("Set up an app"))
          }
        />
        {account.second_factor && (
          <Row
            icon={LifeBuoy}
            title={t("Recovery codes")}
            detail={t("{count} left", { count: account.recovery_codes_left })}
            actions={opener("renew", t("Make new codes"))}
          />
        )}
        {has_provider && <SsoRow />}
      </List>
      {Opened && <Opened account={account} onClose={() => setOpen(undefined)} />}
    </>
  );
}

function SsoRow() {
  const { member, tenant } = useMe();
  const link = useMutation({
    mutationFn: () => startSso({ tenant: tenant.slug, link: true }),
    onError: toastError,
  });
  return (
    <Row
      icon={Building2}
      title={t("Single sign-on")}
      badges={member.sso_linked && <Badge tone="good">{t("Linked")}</Badge>}
      detail={t("Lets the provider of {tenant} log you in there.", { tenant: tenant.name })}
      actions={
        !member.sso_linked && (
          <Button size="sm" busy={link.isPending} onClick={() => link.mutate()}>
            {t("Link my login")}
          </Button>
        )
      }
    />
  );
}

interface ChangeProps {
  account: Account;
  onClose(): void;
}

function PasswordDialog({ onClose }: ChangeProps) {
  const change = useMutation({
    mutationFn: changePassword,
    onSuccess() {
      toast.success(t("Your password is changed."));
      onClose();
    },
  });
  return (
    <ProofDialog
      title={t("Change password")}
      description={t("This logs your account out everywhere else.")}
      submit={t("Set password")}
      action={change}
      onSubmit={({ password }, values) =>
        change.mutate({ current_password: password, new_password: values.raw("new") })
      }
      onClose={onClose}
    >
      <TextField
        name="new"
        label={t("New password")}
        type="password"
        autoComplete="new-password"
        required
      />
    </ProofDialog>
  );
}

function AddressDialog({ account, onClose }: ChangeProps) {
  const change = useChangeAddress();
  return (
    <ProofDialog
      title={t("Change address")}
      description={t("A new address counts once you open the link that is sent to it.")}
      submit={t("Save")}
      withCode={account.second_factor}
      action={change}
      onSubmit={(proof, values) =>
        change.mutate({ ...proof, email: values.text("email") }, { onSuccess: onClose })
      }
      onClose={onClose}
    >
      <TextField
        name="email"
        label={t("E-mail address")}
        hint={t("Leave it empty to have none.")}
        type="email"
        autoComplete="email"
        defaultValue={account.email ?? ""}
      />
    </ProofDialog>
  );
}
