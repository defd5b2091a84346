import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { t } from "@/i18n";
import { FieldRow, SelectField, TextField } from "@/ui/Form";
import { chatsQuery } from "./api";

interface ReportFieldsProps {
  chatId?: string | null;
  channel?: string;
}

/** The form fields `chat_id` and `channel`. Both read as empty when no chat is chosen. */
export function ReportFields({ chatId, channel }: ReportFieldsProps) {
  const chats = useQuery(chatsQuery).data;
  const [chosen, setChosen] = useState(chatId ?? "");
  // Saving before the apps have loaded must not end the reports.
  if (!chats) {
    return (
      <>
        <input type="hidden" name="chat_id" value={chosen} />
        <input type="hidden" name="channel" value={channel ?? ""} />
      </>
    );
  }
  if (chats.length === 0) return null;
  const chat = chats.find(({ id }) => id === chosen);
  return (
    <FieldRow>
      <SelectField
        name="chat_id"
        label={t("Report to a chat")}
        hint={chat && t("The channel sees each run's status and links, and never code.")}
        value={chat?.id ?? ""}
        onChange={(event) => setChosen(event.target.value)}
      >
        <option value="">{t("Do not report")}</option>
        {chats.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </SelectField>
      {chat && (
        <TextField
          name="channel"
          label={t("Channel ID")}
          hint={t("It is in the channel's details. Add the bot to the channel first.")}
          placeholder={chat.platform === "slack" ? "C024BE91L" : "oc_…"}
          defaultValue={channel}
          required
        />
      )}
    </FieldRow>
  );
}
