import { useMutation, useQuery } from "@tanstack/react-query";
import { Building2, Link2, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { startSso } from "@/features/auth/api";
import { useMe } from "@/features/auth/me";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { List, Page, Row } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { toastError } from "@/ui/toastError";
import { type Sso, ssoQuery, useRemoveProvider, useRequireSso } from "./api";
import { ProviderForm } from "./ProviderForm";

export function SsoSettingsPage() {
  const query = useQuery(ssoQuery);
  const owner = useMe().member.role === "owner";
  return (
    <Page
      title={t("Single sign-on")}
      description={t("Members log in through your OpenID Connect provider, to this tenant only.")}
    >
      {!owner && <Notice>{t("Only an owner can change single sign-on.")}</Notice>}
      <Loaded query={query}>
        {(sso) => (
          <>
            {sso.provider && <Standing sso={sso} issuer={sso.provider.issuer} owner={owner} />}
            <ProviderForm key={sso.provider?.issuer} sso={sso} editable={owner} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Standing({ sso, issuer, owner }: { sso: Sso; issuer: string; owner: boolean }) {
  const { tenant, login } = useMe();
  const remove = useRemoveProvider();
  const toggle = useRequireSso(!sso.required);
  const [asking, setAsking] = useState(false);
  const attempt = useMutation({
    mutationFn: () =>
      startSso({ tenant: tenant.slug, link: login === "password", next: location.pathname }),
    onError: toastError,
  });
  const change = sso.required ? t("Allow passwords") : t("Require single sign-on");
  const providerActions = (
    <>
      <Button size="sm" busy={attempt.isPending} onClick={() => attempt.mutate()}>
        {sso.tried ? t("Try it") : t("Link and try it")}
      </Button>
      <RemoveButton
        name={issuer}
        consequence={t("Its logins end, and members who have no password are locked out.")}
        action={remove}
      />
    </>
  );
  return (
    <List empty={null}>
      <Row
        icon={Building2}
        title={issuer}
        badges={!sso.tried && <Badge tone="warn">{t("Not tried yet")}</Badge>}
        actions={owner && providerActions}
      />
      <Row icon={Link2} title={t("Login link for members")} detail={sso.login_url} />
      <Row
        icon={ShieldCheck}
        title={sso.required ? t("Single sign-on is required") : t("Passwords work too")}
        detail={!sso.tried && t("An owner must try it before it can be required.")}
        actions={
          owner && (
            <Button
              size="sm"
              disabled={!sso.tried && !sso.required}
              onClick={() => setAsking(true)}
            >
              {change}
            </Button>
          )
        }
      >
        {asking && (
          <ConfirmDialog
            title={change}
            description={
              sso.required
                ? t("Members who have a password can then log in without the provider.")
                : t("Logins by password lose this tenant at once. API tokens go on working.")
            }
            confirm={change}
            action={toggle}
            onClose={() => setAsking(false)}
          />
        )}
      </Row>
    </List>
  );
}
