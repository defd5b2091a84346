import { useMutation, useQuery } from "@tanstack/react-query";
import { MessagesSquare, Pencil } from "lucide-react";
import { useState } from "react";
import { DeliveriesDialog } from "@/features/integrations/DeliveriesDialog";
import { LANGUAGES, t, translateProblem } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { Row } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { type ChatSummary, chatQuery, PLATFORMS, testChat, useRemoveChat } from "./api";
import { ChatDialog } from "./ChatDialog";
import { SetupDialog } from "./SetupDialog";

interface ChatRowProps {
  summary: ChatSummary;
  settingUp: boolean;
  setSettingUp(open: boolean): void;
}

const EVENTS = {
  message: t("A message"),
  button: t("A button"),
  url_verification: t("A check of the URL"),
};

export function ChatRow({ summary, settingUp, setSettingUp }: ChatRowProps) {
  const { id, name, platform, ready } = summary;
  const { data: chat, error } = useQuery(chatQuery(id));
  const [dialog, setDialog] = useState<"edit" | "deliveries">();
  const remove = useRemoveChat(id);
  const test = useMutation({ mutationFn: () => testChat(id) });
  const edit = () => {
    test.reset();
    setDialog("edit");
  };
  const endSetup = () => {
    setSettingUp(false);
    if (ready) test.mutate();
  };
  const close = () => setDialog(undefined);
  return (
    <Row
      icon={MessagesSquare}
      title={name}
      badges={!ready && <Badge tone="warn">{t("Not set up")}</Badge>}
      detail={[PLATFORMS[platform], chat?.language && LANGUAGES[chat.language]]
        .filter(Boolean)
        .join(" · ")}
      actions={
        <>
          <Button size="sm" disabled={!chat} onClick={() => setSettingUp(true)}>
            {t("Set up")}
          </Button>
          <Button size="sm" busy={test.isPending} onClick={() => test.mutate()}>
            {t("Test")}
          </Button>
          <Button size="sm" onClick={() => setDialog("deliveries")}>
            {t("Deliveries")}
          </Button>
          <IconButton
            label={t("Edit {name}", { name })}
            icon={Pencil}
            disabled={!chat}
            onClick={edit}
          />
          <RemoveButton
            name={name}
            consequence={t("The bot falls silent and its accounts are unlinked. Sessions stay.")}
            action={remove}
          />
        </>
      }
    >
      {chat?.problem && (
        <Notice tone="warn" title={t("Its last message could not be sent")}>
          {translateProblem(chat.problem)}
        </Notice>
      )}
      <ErrorNotice error={test.error ?? (chat ? null : error)} />
      {test.data && <Findings {...test.data} />}
      {chat && settingUp && <SetupDialog chat={chat} onClose={endSetup} />}
      {chat && dialog === "edit" && <ChatDialog chat={chat} onClose={close} />}
      {dialog === "deliveries" && (
        <DeliveriesDialog
          route="/api/chats/{id}/deliveries"
          source={summary}
          advice={t(
            "Mention the bot. If that does not show here, check the request URL and the secrets.",
          )}
          events={EVENTS}
          onClose={close}
        />
      )}
    </Row>
  );
}

function Findings(found: Awaited<ReturnType<typeof testChat>>) {
  const scopes = found.missing_scopes.join(", ");
  return (
    <Notice
      tone={scopes || !found.heard_from ? "warn" : "good"}
      title={t("Connected as {name}.", { name: found.bot_name })}
    >
      {scopes && (
        <p>{t("It lacks {scopes}. Add that, and install or publish it again.", { scopes })}</p>
      )}
      {!found.heard_from && (
        <p>{t("Nothing has reached its request URL yet. Have the platform verify that URL.")}</p>
      )}
      <p>{t("Each member links their chat account once, from their Account page.")}</p>
    </Notice>
  );
}
