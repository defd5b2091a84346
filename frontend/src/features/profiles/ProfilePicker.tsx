import { useQuery } from "@tanstack/react-query";
import { Drama } from "lucide-react";
import { t } from "@/i18n";
import { Picker } from "@/ui/Menu";
import { type Profile, profilesQuery } from "./api";

export function ProfilePicker(props: { value?: string; onChange(profile?: Profile): void }) {
  const { data: profiles = [] } = useQuery(profilesQuery);
  if (profiles.length === 0) return null;
  const choices = profiles.map(({ id, name, description }) => ({
    value: id,
    label: name,
    hint: description,
  }));
  return (
    <Picker
      label={t("Profile")}
      icon={Drama}
      value={props.value ?? ""}
      choices={[{ value: "", label: t("No profile") }, ...choices]}
      onChange={(id) => props.onChange(profiles.find((each) => each.id === id))}
    />
  );
}
