import { useQuery } from "@tanstack/react-query";
import { FolderUp, X } from "lucide-react";
import { useRef, useState } from "react";
import { t } from "@/i18n";
import { Button, IconButton } from "@/ui/Button";
import { CodeBlock } from "@/ui/CodeBlock";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextareaField } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { type Skill, type SkillSummary, skillQuery, useSaveSkill } from "./api";

const SKILL_FILE = "SKILL.md";
const LONGEST_FILE = 50_000; // as the server has it
const EXAMPLE = `---
name: release-notes
description: Writes release notes. Use when asked to prepare a release.
---
`;

export function NewSkillDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog
      wide
      title={t("Add a skill")}
      description={t("Every member's agents get it, on every repository.")}
      onClose={onClose}
    >
      <SkillForm onClose={onClose} />
    </Dialog>
  );
}

export function SkillDialog(props: { skill: SkillSummary; editable: boolean; onClose(): void }) {
  const query = useQuery(skillQuery(props.skill.id));
  return (
    <Dialog
      wide
      title={props.skill.name}
      description={props.skill.description}
      onClose={props.onClose}
    >
      <Loaded query={query}>
        {(skill) =>
          props.editable ? (
            <SkillForm skill={skill} onClose={props.onClose} />
          ) : (
            <div className="flex flex-col gap-4">
              {Object.entries({ [SKILL_FILE]: skill.content, ...skill.files }).map(
                ([path, text]) => (
                  <CodeBlock key={path} label={path}>
                    {text}
                  </CodeBlock>
                ),
              )}
            </div>
          )
        }
      </Loaded>
    </Dialog>
  );
}

/** Hidden files, such as git's, are no part of a skill. */
async function readFolder(chosen: File[]) {
  const [texts, skipped] = [new Map<string, string>(), [] as string[]];
  for (const file of chosen) {
    const path = file.webkitRelativePath.replace(/^[^/]*\//, "");
    if (/(^|\/)\./.test(path)) continue;
    const text = await file.slice(0, 4 * LONGEST_FILE + 4).text();
    const fits = path === SKILL_FILE || (text.length <= LONGEST_FILE && !text.includes("\0"));
    if (fits) texts.set(path, text);
    else skipped.push(path);
  }
  return { texts, skipped };
}

function SkillForm({ skill, onClose }: { skill?: Skill; onClose(): void }) {
  const save = useSaveSkill(skill?.id);
  const [content, setContent] = useState(skill?.content ?? "");
  const [files, setFiles] = useState(Object.entries(skill?.files ?? {}));
  const [warning, setWarning] = useState("");
  const picker = useRef<HTMLInputElement>(null);

  async function take(chosen: File[]) {
    const { texts, skipped } = await readFolder(chosen);
    const main = texts.get(SKILL_FILE);
    if (main === undefined) return setWarning(t("That folder has no SKILL.md."));
    setContent(main);
    setFiles([...texts].filter(([path]) => path !== SKILL_FILE).sort());
    const paths = skipped.join(", ");
    setWarning(paths && t("Left out, as too long or not text: {paths}", { paths }));
  }

  return (
    <Form
      error={save.error}
      onSubmit={() =>
        save.mutate({ content, files: Object.fromEntries(files) }, { onSuccess: onClose })
      }
      actions={
        <>
          <Button icon={FolderUp} className="mr-auto" onClick={() => picker.current?.click()}>
            {t("Load a folder…")}
          </Button>
          <DialogActions submit={t("Save")} busy={save.isPending} />
        </>
      }
    >
      <TextareaField
        required
        name="content"
        rows={14}
        spellCheck={false}
        className="font-mono text-sm"
        label={SKILL_FILE}
        hint={t("Its front matter needs a name, and a description that says when to use it.")}
        placeholder={EXAMPLE}
        value={content}
        onChange={(event) => setContent(event.target.value)}
      />
      <input
        hidden
        ref={picker}
        type="file"
        {...{ webkitdirectory: "" }}
        onChange={({ target }) => {
          void take([...(target.files ?? [])]);
          target.value = ""; // so that the same folder can be loaded again
        }}
      />
      {files.length > 0 && (
        <ul aria-label={t("Its other files")} className="flex flex-wrap gap-1.5">
          {files.map(([path]) => (
            <li key={path} className="flex min-w-0 items-center rounded-md border pl-2">
              <span className="truncate font-mono text-sm">{path}</span>
              <IconButton
                label={t("{verb} {name}", { verb: t("Remove"), name: path })}
                icon={X}
                onClick={() => setFiles(files.filter(([other]) => other !== path))}
              />
            </li>
          ))}
        </ul>
      )}
      {warning && <Notice tone="warn">{warning}</Notice>}
    </Form>
  );
}
