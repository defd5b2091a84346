import { useQuery } from "@tanstack/react-query";
import { Download, KeyRound, RotateCw } from "lucide-react";
import { useState } from "react";
import { useCan } from "@/features/auth/me";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { CopyButton } from "@/ui/CopyButton";
import { ConfirmDialog } from "@/ui/Dialog";
import { day } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice } from "@/ui/Notice";
import { List, Row, Section } from "@/ui/Page";
import { keysQuery, type SigningKey, useRotateKey, useSaveAllowedSigners } from "./api";

export function Keys() {
  const query = useQuery(keysQuery);
  const [rotate, signers] = [useRotateKey(), useSaveAllowedSigners()];
  const [asking, setAsking] = useState(false);
  const owns = useCan("own");
  return (
    <Section
      title={t("Keys")}
      description={t("They sign checkpoints and commits.")}
      action={
        <div className="flex flex-wrap gap-2">
          <Button icon={Download} busy={signers.isPending} onClick={() => signers.mutate()}>
            {t("Allowed signers for git")}
          </Button>
          {owns && (
            <Button icon={RotateCw} onClick={() => setAsking(true)}>
              {t("Rotate…")}
            </Button>
          )}
        </div>
      }
    >
      <ErrorNotice error={signers.error} />
      <Loaded query={query}>
        {(keys) => (
          <List empty={null}>
            {keys.map((key) => (
              <KeyRow key={key.id} signing={key} />
            ))}
          </List>
        )}
      </Loaded>
      {asking && (
        <ConfirmDialog
          title={t("Rotate the key?")}
          description={t(
            "A new key signs from now on, and the old one can never sign again. Watchers and CI gates fail until you give them the new key too.",
          )}
          confirm={t("Rotate")}
          action={rotate}
          onClose={() => setAsking(false)}
        />
      )}
    </Section>
  );
}

function KeyRow({ signing: { verifier, created_at, retired_at } }: { signing: SigningKey }) {
  const [id, from] = [verifier.split("+")[1] ?? "", day(new Date(created_at))];
  return (
    <Row
      icon={KeyRound}
      title={<code>{id}</code>}
      badges={retired_at ? <Badge>{t("Retired")}</Badge> : <Badge tone="good">{t("Signs")}</Badge>}
      detail={
        retired_at
          ? t("{from} to {to}", { from, to: day(new Date(retired_at)) })
          : t("Since {from}", { from })
      }
      actions={<CopyButton label={t("Copy the key {id}", { id })} text={verifier} />}
    >
      <code className="text-sm break-all text-muted select-all sm:pl-7">{verifier}</code>
    </Row>
  );
}
