import { FileText, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { fileSize } from "@/ui/format";
import { type Attachment, addressOf } from "./api";

export const CHIP = "flex h-11 max-w-56 min-w-0 items-center rounded-lg border bg-surface text-sm";
const OPENER =
  "flex h-full min-w-0 items-center gap-2 rounded-lg pr-2.5 pl-1 text-left hover:bg-hover";
const ICON = "grid size-8.5 shrink-0 place-items-center rounded-md bg-sunken";

interface AttachedProps {
  files?: Attachment[];
  onRemove?(file: Attachment): void;
  /** More items. */
  children?: ReactNode[];
}

export function Attached({ files = [], onRemove, children = [] }: AttachedProps) {
  if (files.length + children.length === 0) return null;
  return (
    <ul aria-label={t("Attachments")} className="mt-2 mb-0.5 flex flex-wrap gap-1.5">
      {files.map((file) => (
        <li key={file.id} className={CHIP}>
          {file.kind === "image" ? <Picture file={file} /> : <Text file={file} />}
          {onRemove && (
            <IconButton
              label={t("{verb} {name}", { verb: t("Remove"), name: file.name })}
              icon={X}
              className="mr-1"
              onClick={() => onRemove(file)}
            />
          )}
        </li>
      ))}
      {children}
    </ul>
  );
}

function Caption({ file }: { file: Attachment }) {
  return (
    <span className="min-w-0 leading-tight">
      <span className="block truncate font-medium">{file.name}</span>
      <span className="block text-xs text-faint">{fileSize(file.size)}</span>
    </span>
  );
}

function Text({ file }: { file: Attachment }) {
  return (
    <a download href={addressOf(file)} title={t("Download its text")} className={OPENER}>
      <span className={ICON}>
        <FileText aria-hidden className="size-4 text-faint" />
      </span>
      <Caption file={file} />
    </a>
  );
}

function Picture({ file }: { file: Attachment }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={OPENER} onClick={() => setOpen(true)}>
        <img src={addressOf(file)} alt="" loading="lazy" className={`${ICON} object-cover`} />
        <Caption file={file} />
      </button>
      {open && (
        <Dialog
          wide="very"
          title={file.name}
          description={t("As a model that sees images gets it.")}
          onClose={() => setOpen(false)}
        >
          <img src={addressOf(file)} alt={file.name} className="mx-auto rounded-md border" />
        </Dialog>
      )}
    </>
  );
}
