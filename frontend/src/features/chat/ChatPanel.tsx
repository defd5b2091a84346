import { useQuery } from "@tanstack/react-query";
import { MessagesSquare, Plus } from "lucide-react";
import { useState } from "react";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { List, Section } from "@/ui/Page";
import { chatsQuery } from "./api";
import { ChatDialog } from "./ChatDialog";
import { ChatRow } from "./ChatRow";

export function ChatPanel() {
  const [adding, setAdding] = useState(false);
  const [added, setAdded] = useState<string>();
  const empty = (
    <EmptyState icon={MessagesSquare} title={t("No chat apps")}>
      {t("Add a Slack, Feishu or Lark app, and members can start and steer runs by mentioning it.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("Chat apps")}
      description={t("A thread is a session. A group sees status and links, and never code.")}
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {t("Add a chat app")}
        </Button>
      }
    >
      <Loaded query={useQuery(chatsQuery)}>
        {(chats) => (
          <List empty={empty}>
            {chats.map((chat) => (
              <ChatRow
                key={chat.id}
                summary={chat}
                settingUp={chat.id === added}
                setSettingUp={(open) => setAdded(open ? chat.id : undefined)}
              />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <ChatDialog onSaved={setAdded} onClose={() => setAdding(false)} />}
    </Section>
  );
}
