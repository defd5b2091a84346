import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FileDiff } from "lucide-react";
import {
  useCallback,
  useDeferredValue,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import type { Change, ChangedFile, Session } from "@/api/types";
import { t } from "@/i18n";
import { EmptyState } from "@/ui/EmptyState";
import { usePainted } from "@/ui/usePainted";
import { reasonsQuery, stampOf } from "./api";
import { Banners } from "./Banners";
import { FIRST_FILES, useDecidedFiles } from "./change";
import { SendDialog } from "./comments/SendDialog";
import { useComments } from "./comments/useComments";
import { CommitDialog } from "./commit/CommitDialog";
import { type Review, ReviewContext } from "./context";
import type { Cursor } from "./diff/cursor";
import { DiffList } from "./diff/DiffList";
import { FileHeader } from "./diff/FileHeader";
import { Gap } from "./diff/Gap";
import { Lines } from "./diff/Lines";
import { fileKey, type Row } from "./diff/rows";
import { FileTree } from "./FileTree";
import { Footer, StillReading } from "./Footer";
import { asFiles } from "./hunks";
import { KeysDialog } from "./KeysDialog";
import { type DialogName, keysOf, useKeys } from "./keys";
import { type Finding, findingsQuery } from "./secrets/api";
import { WaiveDialog } from "./secrets/WaiveDialog";
import { Toolbar } from "./Toolbar";
import { useDecisions } from "./useDecisions";
import { useDiff } from "./useDiff";
import { useLook } from "./useLook";
import { useSeen } from "./useSeen";
import { useView } from "./useView";

const NO_FILES: ChangedFile[] = [];

function drawRow(row: Row, onScreen: boolean, cursor: Cursor | undefined) {
  if (row.kind === "file")
    return <FileHeader file={row.file} folded={row.folded} here={!!cursor} />;
  return row.kind === "gap" ? <Gap row={row} /> : <Lines {...{ row, onScreen, cursor }} />;
}

function drawPinned(row: Row) {
  return <FileHeader pinned file={row.file} folded={row.kind === "file" && row.folded} />;
}

interface ChangeViewProps {
  change: Change;
  /** Absent for a reviewer who may see the change but not the conversation. */
  session?: Session;
  offline: boolean;
}

export function ChangeView({ change, session, offline }: ChangeViewProps) {
  const view = useView();
  const painted = usePainted() && !change.more_files;
  const stamp = useMemo(() => stampOf(change), [change]);
  const look = useLook(change, stamp);
  const { isUnseen, see } = useSeen(change);
  const comments = useComments(change, session?.status, painted);
  const { files, deciding } = useDecidedFiles(change);
  const decisions = useDecisions(change.id, isUnseen, look.keepUp);
  const [dialog, setDialog] = useState<DialogName>();
  const secrets = useQuery({ ...findingsQuery(change), enabled: painted }).data;
  const reasons = useQuery({ ...reasonsQuery(change, stamp), enabled: painted }).data;
  const [waiving, setWaiving] = useState<Finding>();
  const [cursor, point] = useState<Cursor>();
  const screen = useRef({ first: 0, last: 0 });

  const [wantsSince, setWantsSince] = useState(false);
  const since = useMemo(() => asFiles(look.since ?? []), [look.since]);
  const comparing = wantsSince && since.length > 0;
  const shown = comparing ? since : files;
  const laid = useMemo(() => (painted ? shown : shown.slice(0, FIRST_FILES)), [painted, shown]);
  const { rows, indexes, setFolded, expand } = useDiff(change.id, laid, view, look.isViewed);
  const at = cursor && indexes.get(cursor.key);

  const { canDock, setTree } = view;
  const showFile = useCallback(
    (file: ChangedFile) => {
      setFolded(file, false);
      point({ key: fileKey(file), reveal: "top" });
      if (!canDock) setTree(false);
    },
    [setFolded, canDock, setTree],
  );
  function showHunk(id: string | undefined) {
    const file = files.find(({ hunks }) => hunks.some((hunk) => hunk.id === id));
    if (!file || !id) return;
    setWantsSince(false);
    setFolded(file, false);
    point({ key: id, reveal: "nearest" });
  }
  const fold = useCallback(
    (file: ChangedFile, to: boolean) => {
      setFolded(file, to);
      point({ key: fileKey(file), reveal: "nearest" });
    },
    [setFolded],
  );

  // When an edit takes away the hunk under a comment that is being typed, the focus follows the
  // comment. Left on the page, the rest of the sentence would be taken for keys.
  const { open } = comments;
  const home = open && files.find(({ path }) => path === open.path);
  const adrift = !!open?.hunk && !home?.hunks.some(({ id }) => id === open.hunk);
  const follow = useEffectEvent(() => {
    if (!view.showing || document.activeElement !== document.body) return;
    if (home) point({ key: fileKey(home), reveal: "nearest" });
    else setDialog("send");
  });
  useLayoutEffect(() => {
    if (adrift) follow();
  }, [adrift]);

  const { decide } = decisions;
  const review = useMemo(
    (): Review => ({
      change,
      canDecide: change.can_decide && change.status === "open" && !comparing,
      findings: secrets?.results ?? [],
      waive: secrets?.can_waive && change.status === "open" ? setWaiving : undefined,
      setFolded: fold,
      setViewed(file, viewed) {
        if (!comparing) look.setViewed(file, viewed);
        fold(file, viewed);
      },
      ...{ comparing, reasons, decide, look, comments, point, isUnseen, see, expand },
    }),
    [change, comparing, reasons, secrets, decide, fold, look, comments, isUnseen, see, expand],
  );
  const undo = () => showHunk(decisions.undo());
  const keys = keysOf({ review, view, rows, cursor, at, screen, undo, open: setDialog });
  useKeys(keys, view.showing && files.length > 0);
  const close = () => setDialog(undefined);

  // The tree may lag a frame behind, so that the first hunk and each decision do not wait for it.
  const treeFiles = useDeferredValue(painted ? shown : NO_FILES);
  const current = useDeferredValue(at === undefined ? undefined : rows[at]?.file.id);

  return (
    <ReviewContext value={review}>
      <div ref={view.frame} className="@container flex min-h-0 flex-1 flex-col">
        {files.length > 0 && <Toolbar files={files} view={view} onHelp={() => setDialog("help")} />}
        <div className="relative flex min-h-0 flex-1">
          {view.tree && rows.length > 0 && (
            <div
              className={clsx(
                "w-64 shrink-0 border-r bg-surface",
                !canDock && "absolute inset-y-0 z-20 shadow-float",
              )}
            >
              <FileTree
                files={treeFiles}
                current={current}
                isViewed={look.isViewed}
                onOpen={showFile}
              />
            </div>
          )}
          {rows.length > 0 ? (
            <DiffList
              key={String(comparing)}
              {...{ rows, indexes, cursor, painted, screen, drawRow, drawPinned }}
            />
          ) : (
            <EmptyState icon={FileDiff} title={t("Nothing to review")}>
              {t(
                "Edits appear here as the agent makes them. The repository is untouched until you commit.",
              )}
            </EmptyState>
          )}
        </div>
        <Banners
          files={files}
          offline={offline && !session}
          onShowHunk={showHunk}
          onCompare={setWantsSince}
        />
        {change.more_files > 0 ? (
          <StillReading count={change.more_files} />
        ) : (
          (files.length > 0 || comments.written.length > 0) && (
            <Footer files={files} deciding={deciding} onOpen={setDialog} />
          )
        )}
      </div>
      {dialog === "help" && <KeysDialog keys={keys} onClose={close} />}
      {dialog === "send" && <SendDialog onClose={close} />}
      {dialog === "commit" && <CommitDialog change={change} onClose={close} />}
      {waiving && (
        <WaiveDialog changeId={change.id} finding={waiving} onClose={() => setWaiving(undefined)} />
      )}
    </ReviewContext>
  );
}
