import { useQuery } from "@tanstack/react-query";
import { BadgeCheck, FileClock } from "lucide-react";
import { useMemo, useState } from "react";
import { hasStatus } from "@/api/problem";
import { Code } from "@/features/review/diff/Code";
import { useSyntax } from "@/features/review/diff/syntax";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { day, shortHash } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { type Blamed, blameQuery } from "./api";
import { BehindDialog } from "./BehindDialog";
import { blocksOf, linesOf } from "./blocks";

const LINES_AT_ONCE = 2000;

interface BlameProps {
  repoId: string;
  branch: string;
  path: string;
}

/** The file as it is committed, with the commit that last changed each line. */
export default function Blame({ repoId, branch, path }: BlameProps) {
  const query = useQuery(blameQuery(repoId, branch, path));
  const none = (
    <EmptyState icon={FileClock} title={t("No line of this file is committed")}>
      {t("Blame shows {branch} as it is, without staged edits.", { branch })}
    </EmptyState>
  );
  if (hasStatus(query.error, 404)) return none;
  return (
    <Loaded query={query}>
      {(blame) => (blame.stretches.length ? <Blocks {...{ path, branch, blame }} /> : none)}
    </Loaded>
  );
}

interface BlocksProps {
  path: string;
  branch: string;
  blame: Parameters<typeof blocksOf>[0] & { content: string; ref: string };
}

function Blocks({ path, branch, blame }: BlocksProps) {
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const [chosen, choose] = useState<Blamed>();
  const lines = useMemo(() => linesOf(blame.content), [blame]);
  const colours = useSyntax(path, lines);
  return (
    <>
      <ol
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        aria-label={t("Blame of {path}", { path })}
        className="@container min-h-0 flex-1 divide-y overflow-y-auto -outline-offset-2"
      >
        {blocksOf(blame, shown).map(({ start, end, commit }) => (
          <li key={start} className="flex @max-xl:flex-col">
            <div className="shrink-0 bg-sunken text-sm/5 @xl:w-56">
              <Origin commit={commit} onOpen={() => choose(commit)} />
            </div>
            <div className="min-w-0 flex-1 py-0.5 font-mono text-sm/5">
              {lines.slice(start, end).map((line) => (
                <Code key={line.new} line={line} side="new" tokens={colours.get(line)} />
              ))}
            </div>
          </li>
        ))}
        {shown < lines.length && (
          <li className="p-2 text-center">
            <Button size="sm" onClick={() => setShown(shown + LINES_AT_ONCE)}>
              {t("Show more lines")}
            </Button>
          </li>
        )}
      </ol>
      <p className="truncate border-t px-3 py-1 text-xs text-faint">
        {t("{branch} at {commit}, without staged edits. A marked commit leads to its prompt.", {
          branch,
          commit: shortHash(blame.ref),
        })}
      </p>
      {chosen && <BehindDialog commit={chosen} path={path} onClose={() => choose(undefined)} />}
    </>
  );
}

const ORIGIN = "sticky top-0 flex w-full items-center gap-1.5 px-2 py-0.5 text-left";

function Origin({ commit, onOpen }: { commit: Blamed; onOpen(): void }) {
  const title = [commit.subject, commit.author, day(new Date(commit.time))].join(" · ");
  const words = (
    <>
      <code className="shrink-0">{shortHash(commit.commit)}</code>
      <span className="flex-1 truncate">{commit.subject}</span>
    </>
  );
  return commit.has_receipt ? (
    <button
      type="button"
      title={title}
      onClick={onOpen}
      className={`${ORIGIN} text-accent-ink -outline-offset-2 hover:bg-hover`}
    >
      {words}
      <BadgeCheck aria-hidden className="size-3.5 shrink-0" />
    </button>
  ) : (
    <p title={title} className={`${ORIGIN} text-muted`}>
      {words}
    </p>
  );
}
