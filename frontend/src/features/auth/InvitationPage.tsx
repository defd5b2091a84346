import { useMutation, useQuery } from "@tanstack/react-query";
import { Link, useLocation } from "react-router";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Form, TextField } from "@/ui/Form";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { Waiting } from "@/ui/Spinner";
import { acceptInvitation, invitationQuery, startSso } from "./api";
import { CodeField, useCodeStep } from "./CodeField";
import { Doorway } from "./Doorway";
import { ROLE_NAMES } from "./roles";

/** The token is in the fragment, which browsers send to no server and no log. */
export function InvitationPage() {
  const token = useLocation().hash.slice(1);
  const { data: invitation, error } = useQuery({ ...invitationQuery(token), enabled: !!token });
  const accept = useMutation({ mutationFn: acceptInvitation });
  const sso = useMutation({
    mutationFn: (tenant: string) => startSso({ tenant, invitation: token }),
  });
  const code = useCodeStep(accept.error);

  if (!token || error) return <BadInvitation error={error} />;
  if (!invitation) return <Waiting />;
  const { has_account: known, by_password, sso_tenant } = invitation;
  return (
    <Doorway
      title={t("Join {tenant}", { tenant: invitation.tenant_name })}
      description={t("You are invited to Countersign with the {role} role.", {
        role: ROLE_NAMES[invitation.role],
      })}
    >
      {by_password && (
        <Form
          error={code.error}
          onSubmit={(values) =>
            accept.mutate({ token, password: values.raw("password"), code: values.text("code") })
          }
          actions={
            <Button type="submit" variant="primary" busy={accept.isPending} className="w-full">
              {t("Accept invitation")}
            </Button>
          }
        >
          <TextField
            name="username"
            label={t("Username")}
            value={invitation.username}
            autoComplete="username"
            readOnly
          />
          <TextField
            name="password"
            label={known ? t("Your password") : t("Choose a password")}
            hint={known && t("You already have an account. Its password proves that it is yours.")}
            type="password"
            autoComplete={known ? "current-password" : "new-password"}
            autoFocus
            required
          />
          {code.asked && <CodeField autoFocus />}
        </Form>
      )}
      {sso_tenant && (
        <Button
          variant={by_password ? "secondary" : "primary"}
          busy={sso.isPending}
          onClick={() => sso.mutate(sso_tenant)}
          className="w-full not-first:mt-2"
        >
          {t("Continue with single sign-on")}
        </Button>
      )}
      <ErrorNotice error={sso.error} className="mt-4" />
    </Doorway>
  );
}

function BadInvitation({ error }: { error: Error | null }) {
  return (
    <Doorway
      title={t("This invitation cannot be used")}
      description={t("A link works once, and a newer link replaces it.")}
      footer={
        <Link to="/login" className="link">
          {t("Already joined? Log in")}
        </Link>
      }
    >
      <ErrorNotice error={error} />
      {!error && (
        <Notice tone="bad">{t("The link is cut short. Copy all of it and try again.")}</Notice>
      )}
    </Doorway>
  );
}
