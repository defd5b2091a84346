import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, FlaskConical, Play, Terminal } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import type { Change } from "@/api/types";
import { useCommands } from "@/features/palette/commands";
import { formatCommand } from "@/features/repos/commands";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice } from "@/ui/Notice";
import { CARD, List, Row } from "@/ui/Page";
import { TimeAgo } from "@/ui/TimeAgo";
import { type CheckSummary, checkQuery, checksQuery, useCommandsOf, useStartCheck } from "./api";
import { Outcome } from "./Outcome";

export function ChecksView({ change }: { change: Change }) {
  const commands = useCommandsOf(change);
  const checks = useQuery(checksQuery(change));
  const start = useStartCheck(change.id);
  const mayRun = change.can_check && change.status === "open";
  const run = (command: string, only_accepted: boolean) => () =>
    start.mutate({ command, only_accepted });
  useCommands(
    (mayRun ? (commands.data ?? []) : []).flatMap(([command]) => [
      {
        id: `check:${command}`,
        label: t("Run {command} on the accepted hunks", { command }),
        run: run(command, true),
      },
      {
        id: `check-all:${command}`,
        label: t("Run {command} on the whole draft", { command }),
        run: run(command, false),
      },
    ]),
  );
  const none = (
    <EmptyState icon={FlaskConical} title={t("This repository has no commands")}>
      {t("One of its admins can name some, such as its tests, in its settings.")}
    </EmptyState>
  );
  return (
    <div className="flex flex-col gap-3 overflow-y-auto p-3 *:shrink-0">
      <Loaded query={commands}>
        {(all) => (
          <List empty={none}>
            {all.map(([command, words]) => (
              <Row
                key={command}
                icon={Terminal}
                title={command}
                detail={<code>{formatCommand(words)}</code>}
                actions={
                  mayRun && (
                    <>
                      <Button size="sm" icon={Play} onClick={run(command, true)}>
                        {t("Accepted hunks")}
                      </Button>
                      <Button size="sm" icon={Play} onClick={run(command, false)}>
                        {t("Whole draft")}
                      </Button>
                    </>
                  )
                }
              />
            ))}
          </List>
        )}
      </Loaded>
      <ErrorNotice error={start.error} />
      <Loaded query={checks}>
        {(all) =>
          all.map((check, index) => (
            <Result key={check.id} changeId={change.id} check={check} latest={index === 0} />
          ))
        }
      </Loaded>
      {checks.data?.length === 0 && !!commands.data?.length && (
        <p className="px-6 py-4 text-center text-muted">
          {t("Run a command on only the accepted hunks to learn whether they work alone.")}
        </p>
      )}
    </div>
  );
}

function Result({
  changeId,
  check,
  latest,
}: {
  changeId: string;
  check: CheckSummary;
  latest: boolean;
}) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? latest;
  const scope = check.only_accepted ? t("Accepted hunks") : t("Whole draft");
  return (
    <article aria-label={`${check.command}: ${scope}`} className={clsx(CARD, "overflow-hidden")}>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className="flex w-full flex-wrap items-center gap-x-2 gap-y-1 px-3 py-2 text-left -outline-offset-2"
      >
        <ChevronRight aria-hidden className={clsx("size-3.5 text-faint", open && "rotate-90")} />
        <span className="font-medium">{check.command}</span>
        <span className="text-muted">{scope}</span>
        <Outcome check={check} stale={check.stale} />
        {check.stale && (
          <Badge tone="warn" title={t("What it ran on has changed since.")}>
            {t("Stale")}
          </Badge>
        )}
        {check.incomplete && (
          <Badge tone="warn" title={t("Path rules kept some of the change out of it.")}>
            {t("Incomplete")}
          </Badge>
        )}
        <span className="ml-auto text-sm text-faint">
          {check.member_name} · <TimeAgo time={check.created_at} />
        </span>
      </button>
      {open && <Output changeId={changeId} check={check} />}
    </article>
  );
}

function Output({ changeId, check }: { changeId: string; check: CheckSummary }) {
  const query = useQuery(checkQuery(changeId, check));
  const element = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) element.current?.scrollTo({ top: element.current.scrollHeight });
  });
  return (
    <Loaded query={query}>
      {({ output, output_withheld: withheld, status, exit_code: code }) => (
        <div className="border-t bg-sunken text-sm">
          {output && (
            <pre
              ref={element}
              role="log"
              // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
              tabIndex={0}
              onScroll={({ currentTarget: it }) => {
                follows.current = it.scrollHeight - it.scrollTop - it.clientHeight < 8;
              }}
              className="max-h-96 overflow-auto px-3 pt-2 -outline-offset-2"
            >
              {output}
            </pre>
          )}
          <p className="px-3 py-2 text-muted">
            {withheld &&
              `${t("The output is withheld, since it ran with files that you may not read.")} `}
            {status === "running" ? t("Running") : code !== null && t("Exit code {code}", { code })}
          </p>
        </div>
      )}
    </Loaded>
  );
}
