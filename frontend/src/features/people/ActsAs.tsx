import { useQuery } from "@tanstack/react-query";
import { useCan, useMe } from "@/features/auth/me";
import { t } from "@/i18n";
import { SelectField } from "@/ui/Form";
import { membersQuery } from "./api";

/** The form field `member_id`, which is empty unless an admin names a bot. */
export function ActsAs() {
  const { member } = useMe();
  const admin = useCan("administer");
  const { data: members } = useQuery({ ...membersQuery, enabled: admin });
  const bots = (admin && members?.filter(({ kind }) => kind === "bot")) || [];
  if (bots.length === 0) return null;
  return (
    <SelectField name="member_id" label={t("Acts as")}>
      <option value="">{t("{name} (you)", { name: member.username })}</option>
      {bots.map(({ id, username }) => (
        <option key={id} value={id}>
          {t("{name} (bot)", { name: username })}
        </option>
      ))}
    </SelectField>
  );
}
