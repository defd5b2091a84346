import { useMutation } from "@tanstack/react-query";
import { Link, useSearchParams } from "react-router";
import { Problem } from "@/api/problem";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Form, type FormValues, TextField } from "@/ui/Form";
import { startSso } from "./api";
import { Doorway } from "./Doorway";

/** The code comes in the URL, which anyone can write, so only these words are ever shown. */
const REFUSALS = new Map(
  Object.entries({
    sso_expired: t("That login was not begun here, or took too long. Start again."),
    sso_declined: t("The provider did not log you in."),
    sso_no_role: t("None of your groups gives a role in this tenant. Ask an admin."),
    sso_removed: t("You were removed from this tenant. Ask an admin for an invitation."),
    too_many_members: t("This tenant has as many members as it may. Ask an admin."),
    sso_name_taken: t(
      "A member has your name already. If that is you, log in with your password or open your invitation, and link the two from there.",
    ),
    sso_linked_otherwise: t(
      "This member, or this login at the provider, is linked to another. Ask an admin to unlink it.",
    ),
  }),
);
const FAILED = t("Single sign-on failed. An admin finds the cause in the audit record.");

export function SsoPage() {
  const [search] = useSearchParams();
  const start = useMutation({
    mutationFn: (values: FormValues) =>
      startSso({ tenant: values.text("tenant"), next: search.get("next") || "/" }),
  });
  const code = start.isIdle && search.get("error");
  const refusal = code ? new Problem(403, code, REFUSALS.get(code) ?? FAILED) : null;
  return (
    <Doorway
      title={t("Single sign-on")}
      description={t("Log in through your organisation's provider.")}
      footer={
        <Link to="/login" className="link">
          {t("Log in with a password")}
        </Link>
      }
    >
      <Form
        error={start.error ?? refusal}
        onSubmit={start.mutate}
        actions={
          <Button type="submit" variant="primary" busy={start.isPending} className="w-full">
            {t("Continue")}
          </Button>
        }
      >
        <TextField
          name="tenant"
          label={t("Tenant's short name")}
          defaultValue={search.get("tenant") ?? ""}
          autoComplete="organization"
          autoCapitalize="none"
          autoFocus
          required
        />
      </Form>
    </Doorway>
  );
}
