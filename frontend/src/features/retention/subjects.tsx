import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { useActorName } from "@/features/audit/api";
import { membersQuery } from "@/features/people/api";
import { t } from "@/i18n";
import { type FormValues, SelectField, TextField } from "@/ui/Form";
import type { Hold } from "./api";

type Subject = Pick<Hold, "member_id" | "session_id">;
type Action = "hold" | "erase";

const [SESSION, EVERYTHING] = ["session", "everything"];

/** A dialog lives in the address, so that a session's menu can open it on that session. */
export function useDialog(action: Action) {
  const [search, setSearch] = useSearchParams();
  return {
    sessionId: search.get(action),
    open: () => setSearch({ [action]: "" }, { replace: true }),
    close: () => setSearch({}, { replace: true }),
  };
}

export function useSubjectName() {
  const nameOf = useActorName();
  return ({ member_id, session_id }: Subject) => {
    if (member_id) return t("Content of {name}", { name: nameOf(member_id) });
    return session_id ? t("Session {id}", { id: session_id }) : t("All content");
  };
}

export function SubjectFields({ sessionId, orAll }: { sessionId: string; orAll?: boolean }) {
  const { data: members = [] } = useQuery(membersQuery);
  const [chosen, choose] = useState(sessionId && SESSION);
  return (
    <>
      <SelectField
        required
        name="member_id"
        label={t("What")}
        value={chosen}
        onChange={(event) => choose(event.target.value)}
      >
        <option value="">{t("Choose…")}</option>
        {orAll && <option value={EVERYTHING}>{t("All content")}</option>}
        <option value={SESSION}>{t("One session")}</option>
        {members.map(({ id, username }) => (
          <option key={id} value={id}>
            {t("Content of {name}", { name: username })}
          </option>
        ))}
      </SelectField>
      {chosen === SESSION && (
        <TextField
          required
          name="session_id"
          label={t("Session")}
          hint={t("Its link, or its id.")}
          defaultValue={sessionId}
          className="font-mono text-sm"
        />
      )}
    </>
  );
}

export function readSubject(values: FormValues): Subject {
  const [chosen, session] = [values.text("member_id"), values.text("session_id")];
  if (chosen === SESSION) return { session_id: session.match(/sessions\/(\w+)/)?.[1] ?? session };
  return chosen === EVERYTHING ? {} : { member_id: chosen };
}
