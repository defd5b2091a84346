import { useQuery } from "@tanstack/react-query";
import { Plus, SquareSlash } from "lucide-react";
import { useState } from "react";
import { useCan } from "@/features/auth/me";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { CodeBlock } from "@/ui/CodeBlock";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { EmptyState } from "@/ui/EmptyState";
import { FieldRow, Form, TextareaField, TextField } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { type Template, templatesQuery, useRemoveTemplate, useSaveTemplate } from "./api";

export function TemplatesPanel() {
  const query = useQuery(templatesQuery);
  const [adding, setAdding] = useState(false);
  const empty = (
    <EmptyState icon={SquareSlash} title={t("No templates yet")}>
      {t("Save a prompt that you often write, and send it by its name.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("Prompt templates")}
      description={t("Type / at the start of a prompt to use one.")}
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {t("Add a template")}
        </Button>
      }
    >
      <Loaded query={query}>
        {(templates) => (
          <List empty={empty}>
            {templates
              .toSorted((a, b) => a.name.localeCompare(b.name))
              .map((template) => (
                <TemplateRow key={template.id} template={template} />
              ))}
          </List>
        )}
      </Loaded>
      {adding && <TemplateDialog editable onClose={() => setAdding(false)} />}
    </Section>
  );
}

function TemplateRow({ template }: { template: Template }) {
  const [open, setOpen] = useState(false);
  const remove = useRemoveTemplate(template.id);
  const editable = useCan("administer") || template.member_id !== null;
  return (
    <Row
      icon={SquareSlash}
      title={
        <span className="font-mono text-sm">
          /{template.name} <span className="font-normal text-faint">{template.hint}</span>
        </span>
      }
      badges={!template.member_id && <Badge tone="accent">{t("For everyone")}</Badge>}
      detail={template.description || template.text.slice(0, 200)}
      actions={
        <>
          <Button size="sm" onClick={() => setOpen(true)}>
            {editable ? t("Edit…") : t("View")}
          </Button>
          {editable && (
            <RemoveButton
              name={`/${template.name}`}
              consequence={t("A prompt that begins with its name is then sent as it is.")}
              action={remove}
            />
          )}
        </>
      }
    >
      {open && (
        <TemplateDialog template={template} editable={editable} onClose={() => setOpen(false)} />
      )}
    </Row>
  );
}

function TemplateDialog(props: { template?: Template; editable: boolean; onClose(): void }) {
  const { template, onClose } = props;
  const save = useSaveTemplate(template?.id);
  const mayShare = useCan("administer") && !template;
  return (
    <Dialog
      title={template ? `/${template.name}` : t("Add a template")}
      description={t("The agent gets its text, with your arguments filled in.")}
      onClose={onClose}
    >
      {template && !props.editable ? (
        <CodeBlock label={t("Text")}>{template.text}</CodeBlock>
      ) : (
        <Form
          error={save.error}
          onSubmit={({ text }) =>
            save.mutate(
              {
                name: text("name").replace(/^\//, ""),
                hint: text("hint"),
                description: text("description"),
                text: text("text"),
                shared: !!text("shared"),
              },
              { onSuccess: onClose },
            )
          }
          actions={<DialogActions submit={t("Save")} busy={save.isPending} />}
        >
          <FieldRow>
            <TextField
              required
              name="name"
              label={t("Name")}
              placeholder="review"
              defaultValue={template?.name}
            />
            <TextField
              name="hint"
              maxLength={100}
              label={t("Hint for its arguments")}
              placeholder="<file> [focus]"
              defaultValue={template?.hint}
            />
          </FieldRow>
          <TextField
            name="description"
            maxLength={200}
            label={t("Description")}
            defaultValue={template?.description}
          />
          <TextareaField
            required
            name="text"
            rows={7}
            label={t("Text")}
            hint={t(
              "$ARGUMENTS is all that follows the name. $1 to $9 are its words, or phrases in quotes.",
            )}
            defaultValue={template?.text}
          />
          {mayShare && <Checkbox name="shared">{t("For everyone")}</Checkbox>}
        </Form>
      )}
    </Dialog>
  );
}
