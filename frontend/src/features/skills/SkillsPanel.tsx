import { useQuery } from "@tanstack/react-query";
import { FolderGit2, GraduationCap, Plus } from "lucide-react";
import { useState } from "react";
import { useCan } from "@/features/auth/me";
import { reposQuery } from "@/features/repos/api";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { Picker } from "@/ui/Menu";
import { Notice } from "@/ui/Notice";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { repoCommandsQuery, type SkillSummary, skillsQuery, useRemoveSkill } from "./api";
import { NewSkillDialog, SkillDialog } from "./SkillDialog";

export function SkillsPanel() {
  const [query, editable] = [useQuery(skillsQuery), useCan("administer")];
  const [adding, setAdding] = useState(false);
  const empty = (
    <EmptyState icon={GraduationCap} title={t("The library has no skills")}>
      {t("An admin can add instructions here that agents load when a task calls for them.")}
    </EmptyState>
  );
  return (
    <>
      <Section
        title={t("For every repository")}
        description={t("An agent sees each name and description, and loads the rest on use.")}
        action={
          editable && (
            <Button icon={Plus} onClick={() => setAdding(true)}>
              {t("Add a skill")}
            </Button>
          )
        }
      >
        <Loaded query={query}>
          {(skills) => (
            <List empty={empty}>
              {skills.map((skill) => (
                <SkillRow key={skill.id} skill={skill} editable={editable} />
              ))}
            </List>
          )}
        </Loaded>
      </Section>
      <RepositorySkills />
      {adding && <NewSkillDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function SkillRow({ skill, editable }: { skill: SkillSummary; editable: boolean }) {
  const [open, setOpen] = useState(false);
  const remove = useRemoveSkill(skill.id);
  return (
    <Row
      icon={GraduationCap}
      title={skill.name}
      detail={skill.description}
      actions={
        <>
          <Button size="sm" onClick={() => setOpen(true)}>
            {editable ? t("Edit…") : t("View")}
          </Button>
          {editable && (
            <RemoveButton
              name={skill.name}
              consequence={t("No agent can load it again.")}
              action={remove}
            />
          )}
        </>
      }
    >
      {open && <SkillDialog skill={skill} editable={editable} onClose={() => setOpen(false)} />}
    </Row>
  );
}

function RepositorySkills() {
  const repos = useQuery(reposQuery).data?.filter(({ status }) => status === "ready") ?? [];
  const [picked, pick] = useState<string>();
  const id = picked ?? repos[0]?.id;
  const query = useQuery({ ...repoCommandsQuery(id ?? ""), enabled: !!id });
  if (!id) return null;
  const none = t("It has none. Commit one as .agents/skills/NAME/SKILL.md.");
  return (
    <Section
      title={t("In a repository")}
      description={t(
        "On its default branch. One of these replaces the library's of the same name.",
      )}
      action={
        <Picker
          label={t("Repository")}
          icon={FolderGit2}
          value={id}
          choices={repos.map(({ id, name }) => ({ value: id, label: name }))}
          onChange={pick}
        />
      }
    >
      <Loaded query={query}>
        {({ results: commands, skipped }) => (
          <>
            <List empty={<p className="px-4 py-3 text-muted">{none}</p>}>
              {commands
                .filter(({ path }) => path)
                .map(({ name, description }) => (
                  <Row key={name} icon={GraduationCap} title={name} detail={description} />
                ))}
            </List>
            {skipped.map(({ path, detail }) => (
              <Notice key={path} tone="warn" title={t("{path} is skipped", { path })}>
                {detail}
              </Notice>
            ))}
          </>
        )}
      </Loaded>
    </Section>
  );
}
