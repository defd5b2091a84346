import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { ArrowLeft, FileClock, FileQuestion, FileWarning } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { hasCode } from "@/api/problem";
import { useCommands } from "@/features/palette/commands";
import { usePlace } from "@/features/sessions/place";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { ErrorNotice } from "@/ui/Notice";
import { Waiting } from "@/ui/Spinner";
import { FILES, type FileContent, fileQuery, NO_BLOB, readFile, saveFile } from "./api";
import { type Edit, editKey, readEdit, useEdit } from "./edits";
import { NewerVersion } from "./NewerVersion";
import { Outline } from "./Outline";
import { PathLabel } from "./PathLabel";

const Editor = lazy(() => import("./Editor"));
const Blame = lazy(() => import("@/features/provenance/Blame"));

interface FileViewProps {
  sessionId: string;
  changeId: string;
  repoId: string;
  branch: string;
  path: string;
  writable: boolean;
}

export function FileView(props: FileViewProps) {
  const query = useQuery(fileQuery(props.changeId, props.path));
  const file = query.data;
  // Read in one render with the file, or a save would show the old text for a moment.
  const [edit, setEdit] = useEdit(editKey(props.sessionId, props.path));
  if (file && file.content !== null)
    return <TextFile {...props} file={file} edit={edit} setEdit={setEdit} />;
  const retry = <Button onClick={() => query.refetch()}>{t("Try again")}</Button>;
  return (
    <>
      <Bar path={props.path} />
      {file ? (
        <EmptyState icon={FileQuestion} title={t("This is not a text file")}>
          {t("Binary files and submodules cannot be shown here.")}
        </EmptyState>
      ) : query.error ? (
        <EmptyState icon={FileWarning} title={t("This file cannot be opened")} action={retry}>
          {query.error.message}
        </EmptyState>
      ) : (
        <Waiting />
      )}
    </>
  );
}

function Bar({ path, children }: { path: string; children?: ReactNode }) {
  const { go } = usePlace();
  return (
    <div className="flex h-11 shrink-0 items-center gap-2 border-b px-3">
      <IconButton
        label={t("Back to the files")}
        icon={ArrowLeft}
        className="-ml-1.5 @2xl:hidden"
        onClick={() => go({ path: undefined })}
      />
      <h2 className="min-w-0 flex-1 font-medium">
        <PathLabel path={path} />
      </h2>
      {children}
    </div>
  );
}

interface TextFileProps extends FileViewProps {
  file: FileContent;
  edit: Edit | null;
  setEdit(edit: Edit | null): void;
}

function TextFile({ sessionId, changeId, path, file, edit, setEdit, ...props }: TextFileProps) {
  const queries = useQueryClient();
  const { line, visit } = usePlace();
  const key = editKey(sessionId, path);
  // The server puts the file's own line ends back.
  const content = (file.content ?? "").replaceAll("\r\n", "\n");
  const latest: Edit = { blob: file.blob, base: content, text: content };
  const shown = edit ?? latest;
  const writable = props.writable && file.editable;
  const { queryKey } = fileQuery(changeId, path);
  const isNew = file.blob === NO_BLOB;

  const save = useMutation({
    async mutationFn({ blob, text }: Edit) {
      const change = await saveFile(changeId, {
        path: file.path,
        content: text,
        expected_blob: blob,
      });
      const staged = change.files.find((each) => each.path === file.path);
      // A file put back as it was has left the change.
      const saved = staged
        ? { ...file, content: text, blob: staged.blob }
        : await readFile(changeId, path);
      await queries.cancelQueries({ queryKey }); // a read begun earlier would bring the old text back
      return saved;
    },
    onSuccess(saved, { text }) {
      queries.setQueryData(queryKey, saved);
      // Whatever was typed meanwhile is an edit of what was saved.
      const typed = readEdit(key);
      setEdit(typed && { blob: saved.blob, base: text, text: typed.text });
    },
    onSettled: () => void queries.invalidateQueries({ queryKey: FILES }),
  });
  const canSave = writable && (!!edit || isNew) && !save.isPending;
  function saveShown() {
    // The last key pressed may not have been rendered yet.
    const unsaved = readEdit(key) ?? (isNew && latest);
    if (writable && unsaved && !save.isPending) save.mutate(unsaved);
  }
  useCommands(
    canSave ? [{ id: "save", label: t("Save the file"), keys: "Ctrl+S", run: saveShown }] : [],
  );
  const [blaming, setBlaming] = useState(false);
  useCommands([{ id: "blame", label: t("Blame"), run: () => setBlaming(!blaming) }]);
  const outrun = edit && edit.blob !== file.blob && !save.isPending;

  return (
    <>
      <Bar path={path}>
        <span role="status" className="flex">
          {edit ? (
            <Badge tone="warn">{t("Unsaved")}</Badge>
          ) : isNew ? (
            <Badge>{t("No such file yet")}</Badge>
          ) : !writable ? (
            <Badge>{t("Read-only")}</Badge>
          ) : (
            save.isSuccess && <Badge tone="good">{t("Staged")}</Badge>
          )}
        </span>
        {!isNew && !blaming && <Outline changeId={changeId} path={path} blob={file.blob} />}
        <IconButton
          label={t("Blame")}
          icon={FileClock}
          aria-pressed={blaming}
          className="aria-pressed:bg-accent/10 aria-pressed:text-accent-ink"
          onClick={() => setBlaming(!blaming)}
        />
        {edit && (
          <Button size="sm" variant="ghost" onClick={() => setEdit(null)}>
            {t("Discard")}
          </Button>
        )}
        {writable && (
          <Button
            size="sm"
            variant="primary"
            busy={save.isPending}
            disabled={!canSave}
            onClick={saveShown}
          >
            {t("Save")}
          </Button>
        )}
      </Bar>
      {outrun && (
        <NewerVersion
          edit={edit}
          newer={content}
          refused={hasCode(save.error, "file_changed")}
          onChoose={(text) => {
            save.reset();
            setEdit({ ...latest, text });
          }}
        />
      )}
      {!hasCode(save.error, "file_changed") && (
        <ErrorNotice
          error={save.error}
          title={t("Not saved. Your text is still here.")}
          className="m-2"
        />
      )}
      <Suspense fallback={<Waiting />}>
        {blaming ? (
          <Blame repoId={props.repoId} branch={props.branch} path={file.path} />
        ) : (
          <Editor
            path={path}
            text={shown.text}
            readOnly={!writable}
            line={line}
            visit={visit}
            onChange={(text) => setEdit({ ...shown, text })}
            onSave={saveShown}
          />
        )}
      </Suspense>
    </>
  );
}
