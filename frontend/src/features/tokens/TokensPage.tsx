import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import type { Token } from "@/api/types";
import { ActsAs } from "@/features/people/ActsAs";
import { membersQuery } from "@/features/people/api";
import { rich, t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { EmptyState } from "@/ui/EmptyState";
import { Form, TextField } from "@/ui/Form";
import { day } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { List, Page, Row } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { SecretDialog } from "@/ui/SecretDialog";
import { TimeAgo } from "@/ui/TimeAgo";
import { tokensQuery, useCreateToken, useRevokeToken } from "./api";
import { LimitFields, readLimits } from "./Limits";

export function TokensPage() {
  const query = useQuery(tokensQuery);
  const [adding, setAdding] = useState(false);
  const empty = (
    <EmptyState icon={KeyRound} title={t("No tokens yet")}>
      {t("Create one to call the API from a script or from CI.")}
    </EmptyState>
  );
  return (
    <Page
      title={t("API tokens")}
      description={rich(
        "A token acts as one member of this tenant. See the <link>API reference</link>.",
        {
          link: (words) => (
            <a href="/api/docs" target="_blank" rel="noopener" className="link underline">
              {words}
            </a>
          ),
        },
      )}
      action={
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          {t("Create a token")}
        </Button>
      }
    >
      <Loaded query={query}>
        {(tokens) => (
          <List empty={empty}>
            {tokens.map((token) => (
              <TokenRow key={token.id} token={token} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <TokenDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}

function TokenRow({ token }: { token: Token }) {
  const { data: members } = useQuery(membersQuery);
  const revoke = useRevokeToken(token.id);
  const holder = members?.find(({ id }) => id === token.member_id);
  const expiry = token.expires_at && new Date(token.expires_at);
  const expired = expiry && expiry <= new Date();
  return (
    <Row
      icon={KeyRound}
      title={token.name}
      badges={
        <>
          <Badge>{token.scopes.includes("admin") ? t("All scopes") : token.scopes.join(" ")}</Badge>
          {expired && <Badge tone="warn">{t("Expired")}</Badge>}
        </>
      }
      detail={
        <>
          <code>{token.prefix}…</code>
          {holder && ` · ${holder.username}`} ·{" "}
          {rich("created {time}", { time: <TimeAgo time={token.created_at} /> })} ·{" "}
          {token.last_used_at
            ? rich("used {time}", { time: <TimeAgo time={token.last_used_at} /> })
            : t("never used")}
          {expiry && !expired && ` · ${t("expires {day}", { day: day(expiry) })}`}
        </>
      }
      actions={
        <RemoveButton
          verb={t("Revoke")}
          name={token.name}
          consequence={t("Whatever uses this token stops working at once.")}
          action={revoke}
        />
      }
    />
  );
}

function TokenDialog({ onClose }: { onClose(): void }) {
  const create = useCreateToken();

  if (create.data) {
    return (
      <SecretDialog
        title={t("Copy your token now")}
        description={t("Only its hash is stored, so it cannot be shown again.")}
        label={t("API token")}
        value={create.data.token}
        onClose={onClose}
      />
    );
  }
  return (
    <Dialog
      title={t("Create a token")}
      description={t("It can do what both its member and its scopes allow.")}
      onClose={onClose}
    >
      <Form
        error={create.error}
        onSubmit={(values) =>
          create.mutate({
            name: values.text("name"),
            member_id: values.text("member_id") || null,
            ...readLimits(values),
          })
        }
        actions={<DialogActions submit={t("Create token")} busy={create.isPending} />}
      >
        <TextField name="name" label={t("Name")} placeholder={t("What will use it?")} required />
        <ActsAs />
        <LimitFields />
      </Form>
    </Dialog>
  );
}
