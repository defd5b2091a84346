import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { usePlace } from "@/features/sessions/place";
import { t } from "@/i18n";
import { Loaded } from "@/ui/Loaded";
import { changePathsQuery } from "./api";
import { IndexNote } from "./IndexNote";
import { splitAtMatches, wordsOf } from "./matches";
import { PathLabel } from "./PathLabel";
import { findingsQuery, isFilling, MODES, type Mode } from "./searching";

const MOST_NAMES = 8;
const ROW = "flex h-7 items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-hover";
const HEADING = "px-2 pt-2 pb-1 text-sm font-medium text-faint";

/** The lines that a search finds, by file. For text, the files whose names match come first. */
export function Findings({ changeId, q, mode }: { changeId: string; q: string; mode: Mode }) {
  const { linkTo } = usePlace();
  const enabled = mode === "text";
  const named = useQuery({
    ...changePathsQuery(changeId, q),
    placeholderData: keepPreviousData,
    enabled,
  });
  const names = enabled ? (named.data ?? []) : [];
  const lines = useQuery({
    ...findingsQuery(changeId, q, mode),
    placeholderData: keepPreviousData,
  });
  const searchAgain = () => void lines.refetch({ cancelRefetch: false });
  return (
    <section
      aria-label={t("Search results")}
      className="min-h-0 flex-1 overflow-y-auto px-1.5 pb-2"
    >
      {names.length > 0 && <h2 className={HEADING}>{t("Names")}</h2>}
      {names.slice(0, MOST_NAMES).map((path) => (
        <Link key={path} to={linkTo({ path })} className={ROW}>
          <PathLabel path={path} />
        </Link>
      ))}
      {names.length > 0 && <h2 className={HEADING}>{t("Lines")}</h2>}
      <Loaded query={lines}>
        {({ results, truncated, index: progress }) => (
          <>
            {progress && (
              <IndexNote changeId={changeId} progress={progress} searchAgain={searchAgain} />
            )}
            {mode === "ranked" && progress?.embedded === null && !progress.problem && (
              <p className="px-2 py-1 text-sm text-faint">
                {t(
                  "Ranked by keywords. Meaning counts too once an admin adds an embeddings model for this repository.",
                )}
              </p>
            )}
            {results.map(({ path, line, text, name, owner }, index) => (
              <div key={`${path}:${line}:${owner}:${name}`}>
                {path !== results[index - 1]?.path && (
                  <p className="flex h-7 items-center px-2 font-medium">
                    <PathLabel path={path} />
                  </p>
                )}
                <Link to={linkTo({ path, line })} className={`${ROW} font-mono text-sm`}>
                  <span className="min-w-3.5 shrink-0 text-right text-muted">{line}</span>
                  <Excerpt
                    text={text.trim().split("\n")[0] ?? ""}
                    words={mode === "ranked" ? wordsOf(q) : [name ?? q]}
                  />
                  {owner && (
                    <span className="ml-auto max-w-1/3 shrink-0 truncate font-sans text-muted">
                      {owner}
                    </span>
                  )}
                </Link>
              </div>
            ))}
            <p role="status" className="px-2 py-1 text-sm text-muted">
              {results.length === 0 &&
                !(progress && isFilling(progress)) &&
                MODES.find(({ value }) => value === mode)?.nothing}
              {truncated &&
                mode !== "ranked" &&
                t("There may be more. Type more to narrow the search.")}
            </p>
          </>
        )}
      </Loaded>
    </section>
  );
}

/** Where room is short, what comes before the first match loses its start. */
function Excerpt({ text, words }: { text: string; words: string[] }) {
  const [lead, ...rest] = splitAtMatches(text, words);
  if (rest.length === 0) return <span className="truncate">{text}</span>;
  return (
    <span className="flex min-w-0 flex-1 *:overflow-hidden *:text-ellipsis *:whitespace-pre">
      <span dir="rtl" className="max-w-2/5 shrink-0">
        {/* The left-to-right mark keeps a last space at its end. */}
        <span dir="ltr" className="after:content-['\200e']">
          {lead}
        </span>
      </span>
      <span>
        {rest.map((part, at) =>
          at % 2 ? (
            part
          ) : (
            // biome-ignore lint/suspicious/noArrayIndexKey: a part is only its place in the line
            <mark key={at} className="rounded-xs bg-warn-wash/25 text-ink">
              {part}
            </mark>
          ),
        )}
      </span>
    </span>
  );
}
