import { useQuery } from "@tanstack/react-query";
import { Paperclip } from "lucide-react";
import { useState } from "react";
import { modelsQuery } from "@/features/models/api";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { FilePicker } from "@/ui/FilePicker";
import { Spinner } from "@/ui/Spinner";
import { useDraft } from "@/ui/useDraft";
import { Attached, CHIP } from "./Attached";
import {
  type Attachment,
  attachedKey,
  discardAttachment,
  MOST_A_MESSAGE,
  readAttached,
  uploadAttachment,
  writeAttached,
} from "./api";

let serial = 0;

/** The files that will go with a box's next message. Each is uploaded as it is added. */
export function useAttachments(draftKey: string, modelId?: string | null) {
  useDraft(attachedKey(draftKey));
  const files = readAttached(draftKey);
  const [coming, setComing] = useState<{ key: number; file: File }[]>([]);
  const [refusals, setRefusals] = useState<string[]>([]);
  const hasImage = files.some(({ kind }) => kind === "image");
  const { data: models } = useQuery({ ...modelsQuery, enabled: hasImage });
  const blind = hasImage && models?.find(({ id, sees_images }) => id === modelId && !sees_images);

  async function add(picked: File[]) {
    const room = Math.max(MOST_A_MESSAGE - files.length - coming.length, 0);
    const tooMany = t("A message may have {most} attachments.", { most: MOST_A_MESSAGE });
    setRefusals(picked.length > room ? [tooMany] : []);
    const taken = picked.slice(0, room).map((file) => ({ key: serial++, file }));
    setComing((before) => [...before, ...taken]);
    // In turn, so that they keep their order.
    for (const each of taken) {
      try {
        const uploaded = await uploadAttachment(each.file);
        writeAttached(draftKey, [...readAttached(draftKey), uploaded]);
      } catch (error) {
        setRefusals((before) => [...before, (error as Error).message]);
      }
      setComing((before) => before.filter((other) => other !== each));
    }
  }

  /** Any that were added meanwhile stay. */
  function forget(gone: Attachment[]) {
    const left = readAttached(draftKey).filter(({ id }) => !gone.some((each) => each.id === id));
    writeAttached(draftKey, left);
    setRefusals([]);
  }

  function remove(file: Attachment) {
    forget([file]);
    discardAttachment(file).catch(() => {}); // it expires anyway, or an earlier message has it
  }

  const warnings = [
    ...files.map(({ warning }) => warning),
    blind && t("{model} cannot see images, so it gets only their names.", { model: blind.name }),
  ];
  const tray = (
    <div className="px-2 text-sm wrap-anywhere [&>p]:mt-1 [&>p]:px-1.5">
      <Attached files={files} onRemove={remove}>
        {coming.map(({ key, file }) => (
          <li key={key} className={`${CHIP} gap-2 px-3 text-muted`}>
            <Spinner />
            <span className="truncate">{file.name}</span>
          </li>
        ))}
      </Attached>
      {[...new Set(warnings.filter(Boolean))].map((warning) => (
        <p key={String(warning)} role="status" className="text-warn">
          {warning}
        </p>
      ))}
      {[...new Set(refusals)].map((refusal) => (
        <p key={refusal} role="alert" className="text-bad">
          {refusal}
        </p>
      ))}
    </div>
  );
  const button = (
    <FilePicker multiple onPick={add}>
      {(open) => (
        <IconButton
          label={t("Attach images, text files or PDFs")}
          icon={Paperclip}
          size="md"
          onClick={open}
        />
      )}
    </FilePicker>
  );
  return { files, uploading: coming.length > 0, forget, button, box: { tray, onFiles: add } };
}
