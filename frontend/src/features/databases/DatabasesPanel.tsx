import { useMutation, useQuery } from "@tanstack/react-query";
import { Database as DatabaseIcon, Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { type Database, databasesQuery, KINDS, testDatabase, useRemoveDatabase } from "./api";
import { DatabaseDialog } from "./DatabaseDialog";

export function DatabasesPanel() {
  const [adding, setAdding] = useState(false);
  const empty = (
    <EmptyState icon={DatabaseIcon} title={t("No databases")}>
      {t("Add a PostgreSQL or SQLite database, and agents can read its schema and query it.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("Databases")}
      description={t("Read-only, one statement and 200 rows at a time. The rows go to the model.")}
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {t("Add a database")}
        </Button>
      }
    >
      <Loaded query={useQuery(databasesQuery)}>
        {(databases) => (
          <List empty={empty}>
            {databases.map((database) => (
              <DatabaseRow key={database.id} database={database} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <DatabaseDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function isGranted(database: Database): boolean {
  const { all_repos, repo_ids, all_members, member_ids, team_ids } = database;
  return Boolean(
    (all_repos || repo_ids?.length) && (all_members || member_ids?.length || team_ids?.length),
  );
}

function DatabaseRow({ database }: { database: Database }) {
  const { id, name, kind, path, user, host, port, dbname } = database;
  const [editing, setEditing] = useState(false);
  const remove = useRemoveDatabase(id);
  const test = useMutation({ mutationFn: () => testDatabase(id) });
  const edit = () => {
    test.reset();
    setEditing(true);
  };
  return (
    <Row
      icon={DatabaseIcon}
      title={name}
      badges={
        <>
          <Badge>{KINDS[kind]}</Badge>
          {!isGranted(database) && <Badge tone="warn">{t("Granted to nobody")}</Badge>}
        </>
      }
      detail={path || `${user}@${host}:${port}/${dbname}`}
      actions={
        <>
          <Button size="sm" busy={test.isPending} onClick={() => test.mutate()}>
            {t("Test")}
          </Button>
          <IconButton label={t("Edit {name}", { name })} icon={Pencil} onClick={edit} />
          <RemoveButton
            name={name}
            consequence={t("Sessions that have read from it cannot go on, and close to guests.")}
            action={remove}
          />
        </>
      }
    >
      <ErrorNotice error={test.error} />
      {test.data && (
        <Notice
          tone={test.data.writable > 0 ? "warn" : "good"}
          title={t("Connected. It can read {tables, plural, one {# table} other {# tables}}.", {
            tables: test.data.tables,
          })}
        >
          {test.data.writable > 0 &&
            t(
              "Its role may also write. Nothing is ever committed, but a role that may only SELECT is safer.",
            )}
        </Notice>
      )}
      {editing && <DatabaseDialog database={database} onClose={() => setEditing(false)} />}
    </Row>
  );
}
