import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { language, t, translateProblem } from "@/i18n";
import { Notice } from "@/ui/Notice";
import { Progress } from "@/ui/Progress";
import { type Progress as Counts, progressQuery } from "./searching";

const POLL_MS = 1500;

interface IndexNoteProps {
  changeId: string;
  /** What the results on the screen rest on. */
  progress: Counts;
  searchAgain(): void;
}

/** Says what the results lack, and has them fetched again as the index gets on. */
export function IndexNote(props: IndexNoteProps) {
  const { files, indexed, embedded, problem } = props.progress;
  if (indexed < files) return <Filling {...props} counted="indexed" />;
  if (problem)
    return (
      <Notice tone="warn" title={t("Search by meaning is held up")} className="m-1 text-sm">
        {translateProblem(problem)}
      </Notice>
    );
  if (embedded !== null && embedded < files) return <Filling {...props} counted="embedded" />;
  return null;
}

function Filling(props: IndexNoteProps & { counted: "indexed" | "embedded" }) {
  const { counted, searchAgain } = props;
  const polled = useQuery({ ...progressQuery(props.changeId), refetchInterval: POLL_MS });
  const progress = polled.data ?? props.progress;
  const done = progress[counted] ?? progress.files;
  const ended = done >= progress.files || (counted === "embedded" && !!progress.problem);
  // biome-ignore lint/correctness/useExhaustiveDependencies: again at each poll, until the results agree
  useEffect(() => {
    if (ended) searchAgain();
  }, [ended, polled.dataUpdatedAt]);
  const counts = {
    done: done.toLocaleString(language),
    files: progress.files.toLocaleString(language),
  };
  const label =
    counted === "indexed"
      ? t("Indexing: {done} of {files} files. Results may be missing.", counts)
      : t("Embedding: {done} of {files} files. Keywords rank the rest.", counts);
  return (
    <div className="px-2 py-1.5 text-sm text-muted">
      <p>{label}</p>
      <Progress label={t("Search index")} done={done} total={progress.files} className="mt-1.5" />
    </div>
  );
}
