import { useQuery } from "@tanstack/react-query";
import { Globe, Pencil, Plug, Plus, SquareTerminal } from "lucide-react";
import { useEffect, useState } from "react";
import { useRepoName } from "@/features/policy/CallFields";
import { formatCommand } from "@/features/repos/commands";
import { t, translateProblem } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { TimeAgo } from "@/ui/TimeAgo";
import { type Server, serversQuery, useRemoveServer, useTestServer } from "./api";
import { ServerDialog } from "./ServerDialog";
import { Tools } from "./Tools";

export function McpPanel() {
  const [editing, setEditing] = useState<{ server?: Server }>();
  const empty = (
    <EmptyState icon={Plug} title={t("No MCP servers")}>
      {t("Add one by its URL, or by a command that runs in the sandbox.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("MCP servers")}
      description={t("A tool asks before each call until you allow it, and again if it changes.")}
      action={
        <Button icon={Plus} onClick={() => setEditing({})}>
          {t("Add a server")}
        </Button>
      }
    >
      <Loaded query={useQuery(serversQuery)}>
        {(servers) => (
          <List empty={empty}>
            {servers.map((server) => (
              <ServerRow key={server.id} server={server} onEdit={() => setEditing({ server })} />
            ))}
          </List>
        )}
      </Loaded>
      {editing && <ServerDialog server={editing.server} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function ServerRow({ server, onEdit }: { server: Server; onEdit(): void }) {
  const { name, url, problem, checked_at, repo_ids } = server;
  const remove = useRemoveServer(server.id);
  const { mutate: test, isPending, error } = useTestServer(server.id);
  const untried = server.enabled && !checked_at;
  useEffect(() => {
    if (untried) test();
  }, [untried, test]);
  const repoName = useRepoName();
  const repos = repo_ids ? repo_ids.map(repoName).join(", ") || t("No repository") : repoName();
  return (
    <Row
      icon={url ? Globe : SquareTerminal}
      title={name}
      badges={
        <>
          {!server.enabled && <Badge>{t("Off")}</Badge>}
          {server.sees_files && <Badge>{t("Sees the files")}</Badge>}
        </>
      }
      detail={`${repos} · ${(url ?? formatCommand(server.command ?? [])).slice(0, 200)}`}
      actions={
        <>
          <Button size="sm" busy={isPending} onClick={() => test()}>
            {t("Test")}
          </Button>
          <IconButton label={t("Edit {name}", { name })} icon={Pencil} onClick={onEdit} />
          <RemoveButton
            name={name}
            consequence={t("Running agents lose its tools at once. Its credentials are deleted.")}
            action={remove}
          />
        </>
      }
    >
      <ErrorNotice error={error} />
      {problem && (
        <Notice tone="bad" title={t("Its tools could not be listed")}>
          <span className="whitespace-pre-wrap">{translateProblem(problem)}</span>
        </Notice>
      )}
      {server.warnings.length > 0 && (
        <Notice tone="warn" title={t("Part of its reply was skipped")}>
          <span className="whitespace-pre-wrap">{server.warnings.join("\n")}</span>
        </Notice>
      )}
      {checked_at && !problem && (
        <p role="status" className="text-sm text-faint">
          {t("{count, plural, one {# tool} other {# tools}}", { count: server.tools.length })}
          {" · "}
          <TimeAgo time={checked_at} />
        </p>
      )}
      {server.tools.length > 0 && <Tools server={server} />}
    </Row>
  );
}
