import { useState } from "react";
import type { PathRule } from "@/api/types";
import { t } from "@/i18n";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { FieldRow, Form, type FormValues, SelectField, TextareaField, TextField } from "@/ui/Form";
import { useDebounced } from "@/ui/useDebounced";
import { AccessPreview } from "./AccessPreview";
import { useSavePathRule } from "./api";
import { decodeSubject, SubjectField, useMembersUnder } from "./subjects";

function readRule(values: FormValues) {
  return {
    pattern: values.text("pattern"),
    effect: values.text("effect") as PathRule["effect"],
    access: values.text("access") as PathRule["access"],
    except: values.lines("except"),
    ...decodeSubject(values.text("subject")),
  };
}

interface RuleDialogProps {
  repoId: string;
  /** Left out to add one. */
  rule?: PathRule;
  memberId: string;
  onMember(id: string): void;
  onClose(): void;
}

export function RuleDialog({ repoId, rule, memberId, onMember, onClose }: RuleDialogProps) {
  const save = useSavePathRule(repoId, rule?.id);
  const membersUnder = useMembersUnder();
  const [typed, setTyped] = useState<ReturnType<typeof readRule>>();
  const draft = useDebounced(typed);

  /** A rule shows no effect on someone whom it does not bind, so the preview turns to one it does. */
  function tryOut(values: FormValues) {
    const next = readRule(values);
    const bound = membersUnder(next);
    if (bound[0] && !bound.includes(memberId)) onMember(bound[0]);
    setTyped(next);
  }

  return (
    <Dialog
      wide="very"
      title={rule ? t("Edit the path rule") : t("Add a path rule")}
      description={t(
        "Once any allow rule binds a member, only the allowed paths are open to them.",
      )}
      onClose={onClose}
    >
      <div className="grid gap-6 md:grid-cols-[18rem_minmax(0,1fr)]">
        <Form
          error={save.error}
          onChange={tryOut}
          onSubmit={(values) => save.mutate(readRule(values), { onSuccess: onClose })}
          actions={<DialogActions submit={t("Save rule")} busy={save.isPending} />}
        >
          <div className="flex flex-col gap-4">
            <TextField
              name="pattern"
              label={t("Pattern")}
              hint={t("As in .gitignore, but only *, ** and ? are special.")}
              placeholder="billing/**"
              defaultValue={rule?.pattern}
              className="font-mono text-sm"
              required
            />
            <FieldRow>
              <SelectField name="effect" label={t("Effect")} defaultValue={rule?.effect}>
                <option value="deny">{t("Deny")}</option>
                <option value="allow">{t("Allow")}</option>
              </SelectField>
              <SelectField name="access" label={t("Access")} defaultValue={rule?.access}>
                <option value="read">{t("Read")}</option>
                <option value="write">{t("Write")}</option>
              </SelectField>
            </FieldRow>
            <SubjectField label={t("Binds")} current={rule ?? {}} />
            <TextareaField
              name="except"
              label={t("Exceptions")}
              hint={t("Optional. One pattern a line.")}
              defaultValue={rule?.except?.join("\n")}
              rows={2}
              spellCheck={false}
              className="font-mono text-sm"
            />
          </div>
        </Form>
        <section
          aria-label={t("Preview")}
          className="max-md:border-t max-md:pt-5 md:border-l md:pl-6"
        >
          <AccessPreview
            repoId={repoId}
            question={{ member_id: memberId, ...(draft?.pattern && { draft, replaces: rule?.id }) }}
            onMember={onMember}
          />
        </section>
      </div>
    </Dialog>
  );
}
