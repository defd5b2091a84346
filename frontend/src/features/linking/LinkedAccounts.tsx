import { useQuery } from "@tanstack/react-query";
import { Link2, Plus } from "lucide-react";
import { useEffect, useState } from "react";
import { useCan, useMe } from "@/features/auth/me";
import { membersQuery } from "@/features/people/api";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { CopyButton } from "@/ui/CopyButton";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { EmptyState } from "@/ui/EmptyState";
import { Form, Input, SelectField } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { Spinner } from "@/ui/Spinner";
import { type LinkedAccount, linksQuery, useLinkCode, useUnlink } from "./api";

const CODE_LASTS_MS = 10 * 60_000;

/** The member's own or, for an admin, `everyones`. */
export function LinkedAccounts({ everyones }: { everyones?: boolean }) {
  const me = useMe().member.id;
  const works = useCan("work");
  const code = useLinkCode();
  const [choosing, setChoosing] = useState(false);
  const empty = (
    <EmptyState icon={Link2} title={t("No linked accounts")}>
      {t("Link one to start runs from a git host or a chat.")}
    </EmptyState>
  );
  const close = () => {
    code.reset();
    setChoosing(false);
  };
  return (
    <Section
      title={t("Linked accounts")}
      description={t("What a linked account asks for runs with its member's rights and budget.")}
      action={
        works && (
          <Button
            icon={Plus}
            busy={code.isPending && !choosing}
            onClick={() => (everyones ? setChoosing(true) : code.mutate(me))}
          >
            {t("Link an account")}
          </Button>
        )
      }
    >
      {!choosing && <ErrorNotice error={code.error} />}
      <Loaded query={useQuery(linksQuery)}>
        {(links) => (
          <List empty={empty}>
            {links
              .filter((link) => everyones || link.member_id === me)
              .map((link) => (
                <LinkRow key={link.id} link={link} named={everyones} />
              ))}
          </List>
        )}
      </Loaded>
      {code.data ? (
        <CodeDialog memberId={code.variables} code={code.data.code} onClose={close} />
      ) : (
        choosing && <WhoseDialog code={code} onClose={close} />
      )}
    </Section>
  );
}

function LinkRow({ link, named }: { link: LinkedAccount; named?: boolean }) {
  return (
    <Row
      icon={Link2}
      title={link.label}
      badges={named && <Badge>{link.member_name}</Badge>}
      detail={link.source_name}
      actions={
        <RemoveButton
          verb={t("Unlink")}
          name={link.label}
          consequence={t("It can start and steer no more runs. Its sessions stay.")}
          action={useUnlink(link.id)}
        />
      }
    />
  );
}

function WhoseDialog(props: { code: ReturnType<typeof useLinkCode>; onClose(): void }) {
  const { member } = useMe();
  const bots = useQuery(membersQuery).data?.filter((each) => each.kind === "bot") ?? [];
  return (
    <Dialog
      title={t("Link an account")}
      description={t("Other people link their own, on their Account page.")}
      onClose={props.onClose}
    >
      <Form
        error={props.code.error}
        onSubmit={(values) => props.code.mutate(values.text("member_id"))}
        actions={<DialogActions submit={t("Make a code")} busy={props.code.isPending} />}
      >
        <SelectField name="member_id" label={t("It will act as")}>
          {[member, ...bots].map(({ id, username }) => (
            <option key={id} value={id}>
              {username}
            </option>
          ))}
        </SelectField>
      </Form>
    </Dialog>
  );
}

function CodeDialog(props: { memberId: string; code: string; onClose(): void }) {
  const [expired, setExpired] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setExpired(true), CODE_LASTS_MS);
    return () => clearTimeout(timer);
  }, []);
  const { data: links = [] } = useQuery({ ...linksQuery, refetchInterval: !expired && 2000 });
  const [known] = useState(links.map((link) => link.id));
  const made = links.find((link) => link.member_id === props.memberId && !known.includes(link.id));
  const message = `link ${props.code}`;
  return (
    <Dialog
      title={t("Send this to the bot")}
      description={t(
        "Send it from the account to link: as a direct message in a chat, or in a comment that mentions the bot on a git host. It works once, for 10 minutes.",
      )}
      onClose={props.onClose}
    >
      <div className="mb-4 flex items-center gap-2">
        <Input readOnly aria-label={t("Message")} value={message} className="font-mono" />
        <CopyButton label={t("Copy")} text={message} />
      </div>
      <div role="status">
        {made ? (
          <Notice
            tone="good"
            title={t("Linked {label} on {source}", { label: made.label, source: made.source_name })}
          >
            {t("If that is not the right account, unlink it now.")}
          </Notice>
        ) : expired ? (
          <Notice tone="warn">{t("This code has expired. Close this, and make another.")}</Notice>
        ) : (
          <p className="flex items-center gap-2 text-muted">
            <Spinner />
            {t("Waiting for the message…")}
          </p>
        )}
      </div>
    </Dialog>
  );
}
