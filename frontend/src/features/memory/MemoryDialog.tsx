import { useQuery } from "@tanstack/react-query";
import { holds, reposQuery } from "@/features/repos/api";
import { t } from "@/i18n";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, SelectField, TextareaField } from "@/ui/Form";
import { type Memory, useChangeMemory, useWriteMemory } from "./api";

function MemoryText({ text }: { text?: string | null }) {
  return (
    <TextareaField
      required
      name="text"
      rows={6}
      defaultValue={text ?? ""}
      label={t("Text")}
      hint={t("One fact or preference, in up to 4 KB. Secrets are masked.")}
    />
  );
}

export function NewMemoryDialog({ onClose }: { onClose(): void }) {
  const write = useWriteMemory();
  const repos = useQuery(reposQuery).data?.filter((repo) => holds(repo, "propose"));
  return (
    <Dialog
      title={t("Add a memory")}
      description={t("Only your own agents recall it, until it is published.")}
      onClose={onClose}
    >
      <Form
        error={write.error}
        onSubmit={(values) =>
          write.mutate(
            { text: values.text("text"), repo_id: values.text("repo_id") || null },
            { onSuccess: onClose },
          )
        }
        actions={<DialogActions submit={t("Save")} busy={write.isPending} />}
      >
        <MemoryText />
        <SelectField
          name="repo_id"
          label={t("Repository")}
          hint={t("Only a memory of one repository can be published.")}
        >
          <option value="">{t("Every repository")}</option>
          {repos?.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </SelectField>
      </Form>
    </Dialog>
  );
}

/** Saving a lesson keeps it. */
export function EditMemoryDialog({ memory, onClose }: { memory: Memory; onClose(): void }) {
  const change = useChangeMemory(memory.id);
  const lesson = memory.status === "proposed";
  return (
    <Dialog
      title={lesson ? t("Edit the lesson") : t("Edit the memory")}
      description={
        memory.status === "published"
          ? t("Unless you are the repository's admin, it must then be published again.")
          : t("It stays closed to anyone who may not read what it draws on.")
      }
      onClose={onClose}
    >
      <Form
        error={change.error}
        onSubmit={(values) =>
          change.mutate(
            { text: values.text("text"), status: lesson ? "private" : undefined },
            { onSuccess: onClose },
          )
        }
        actions={<DialogActions submit={lesson ? t("Keep") : t("Save")} busy={change.isPending} />}
      >
        <MemoryText text={memory.text} />
      </Form>
    </Dialog>
  );
}
