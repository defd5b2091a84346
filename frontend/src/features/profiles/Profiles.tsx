import { useQuery } from "@tanstack/react-query";
import { Drama, Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { useCan } from "@/features/auth/me";
import { useOptions } from "@/features/routing/options";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { type Profile, profilesQuery, useRemoveProfile } from "./api";
import { ProfileDialog } from "./ProfileDialog";

export function Profiles() {
  const query = useQuery(profilesQuery);
  const administers = useCan("administer");
  const [editing, setEditing] = useState<Profile | "new">();
  const empty = (
    <EmptyState icon={Drama} title={t("No profiles yet")}>
      {t("An admin can add one, such as a reviewer that only reads, or a writer of tests.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("Profiles")}
      description={t("Instructions, a model, tools and a mode, to choose when a session starts.")}
      action={
        administers && (
          <Button icon={Plus} onClick={() => setEditing("new")}>
            {t("Add a profile")}
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {(profiles) => (
          <List empty={empty}>
            {profiles.map((each) => (
              <ProfileRow
                key={each.id}
                profile={each}
                onEdit={administers ? setEditing : undefined}
              />
            ))}
          </List>
        )}
      </Loaded>
      {editing && (
        <ProfileDialog
          profile={editing === "new" ? undefined : editing}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}

function ProfileRow({ profile, onEdit }: { profile: Profile; onEdit?(profile: Profile): void }) {
  const { id, name, description, mode, tools, model_id, route_id } = profile;
  const remove = useRemoveProfile(id);
  const model = useOptions(undefined).find((each) => each.id === (route_id ?? model_id));
  return (
    <Row
      icon={Drama}
      title={name}
      badges={
        <>
          {mode === "plan" && <Badge>{t("Plan only")}</Badge>}
          {model && <Badge>{model.name}</Badge>}
          {tools && <Badge title={tools.join(", ")}>{t("Limited tools")}</Badge>}
        </>
      }
      detail={description || profile.instructions}
      actions={
        onEdit && (
          <>
            <IconButton
              label={t("Edit {name}", { name })}
              icon={Pencil}
              onClick={() => onEdit(profile)}
            />
            <RemoveButton
              name={name}
              consequence={t("Sessions that were started with it stay as they are.")}
              action={remove}
            />
          </>
        )
      }
    />
  );
}
