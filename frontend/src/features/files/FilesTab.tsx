import { useIsFetching } from "@tanstack/react-query";
import clsx from "clsx";
import { FilePlus, FileText, ScanSearch } from "lucide-react";
import { useState } from "react";
import type { Session } from "@/api/types";
import { useCommands } from "@/features/palette/commands";
import { useIsMine } from "@/features/sessions/api";
import { usePlace } from "@/features/sessions/place";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { EmptyState } from "@/ui/EmptyState";
import { Form, TextField } from "@/ui/Form";
import { Picker } from "@/ui/Menu";
import { SearchBox } from "@/ui/SearchBox";
import { useDebounced } from "@/ui/useDebounced";
import { FileTree } from "./FileTree";
import { FileView } from "./FileView";
import { Findings } from "./Findings";
import { findingsQuery, MODES, type Mode } from "./searching";

/** The repository with the change applied. Where it is narrow, an open file covers the tree. */
export default function FilesTab({ session }: { session: Session }) {
  const { id: sessionId, change_id: changeId } = session;
  const { path, go } = usePlace();
  const [typed, setTyped] = useState("");
  const [mode, setMode] = useState<Mode>("text");
  // A ranked search may call a model, so it waits longer for the typing to end.
  const q = useDebounced(typed.trim(), mode === "ranked" ? 500 : 200);
  const searching = useIsFetching({ queryKey: findingsQuery(changeId, q, mode).queryKey }) > 0;
  const [naming, setNaming] = useState(false);
  const writable = useIsMine(session);
  useCommands(
    writable ? [{ id: "new-file", label: t("New file"), run: () => setNaming(true) }] : [],
  );
  const findingsOnly = q && !path;
  const open = (path: string) => go({ path });

  return (
    <div className="flex min-h-0 flex-1">
      <div
        className={clsx(
          "flex min-w-0 flex-col",
          findingsOnly ? "flex-1" : "@max-2xl:flex-1 @2xl:w-52 @2xl:border-r @4xl:w-64",
          path && "@max-2xl:hidden",
        )}
      >
        <div className="flex h-11 shrink-0 items-center gap-1 px-1.5">
          <SearchBox label={t("Search files")} value={typed} busy={searching} onChange={setTyped} />
          {writable && (
            <IconButton label={t("New file")} icon={FilePlus} onClick={() => setNaming(true)} />
          )}
        </div>
        <div className="-mt-1 px-1.5 pb-0.5">
          <Picker
            label={t("Search for")}
            icon={ScanSearch}
            value={mode}
            choices={MODES}
            onChange={setMode}
          />
        </div>
        {q ? (
          <Findings key={mode} changeId={changeId} q={q} mode={mode} />
        ) : (
          <FileTree sessionId={sessionId} changeId={changeId} current={path} onOpen={open} />
        )}
      </div>
      <div
        className={clsx(
          "flex min-w-0 flex-1 flex-col bg-surface",
          !path && (findingsOnly ? "hidden" : "@max-2xl:hidden"),
        )}
      >
        {path ? (
          <FileView
            key={path}
            sessionId={sessionId}
            changeId={changeId}
            repoId={session.repo_id}
            branch={session.branch}
            path={path}
            writable={writable}
          />
        ) : (
          <EmptyState icon={FileText} title={t("No file is open")}>
            {t("Pick one from the tree, or search. Files show with the staged edits applied.")}
          </EmptyState>
        )}
      </div>
      {naming && (
        <Dialog
          title={t("New file")}
          description={t("It is staged when you save it.")}
          onClose={() => setNaming(false)}
        >
          <Form
            error={null}
            onSubmit={(values) => {
              setNaming(false);
              open(values.text("path"));
            }}
            actions={<DialogActions submit={t("Create")} busy={false} />}
          >
            <TextField
              required
              name="path"
              label={t("Path")}
              className="font-mono"
              defaultValue={path?.slice(0, path.lastIndexOf("/") + 1)}
            />
          </Form>
        </Dialog>
      )}
    </div>
  );
}
