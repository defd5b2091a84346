import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { reposQuery } from "@/features/repos/api";
import { formatCommand, splitArguments } from "@/features/repos/commands";
import { t } from "@/i18n";
import { Button, IconButton } from "@/ui/Button";
import { Checkbox, CheckboxGroup } from "@/ui/Checkbox";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { FieldRow, Form, type FormValues, Input, TextareaField, TextField } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { Segmented } from "@/ui/Segmented";
import { type Server, useSaveServer } from "./api";

const KINDS = [
  { value: "url", label: t("Streamable HTTP") },
  { value: "command", label: t("Sandboxed command") },
] as const;

export function ServerDialog({ server, onClose }: { server?: Server; onClose(): void }) {
  const [kind, setKind] = useState<"url" | "command">(server?.command ? "command" : "url");
  const repos = useQuery(reposQuery);
  const [everywhere, setEverywhere] = useState(!server?.repo_ids);
  const write = useSaveServer(server?.id);
  const save = useMutation({
    mutationFn: async (values: FormValues) => {
      const secrets = values.list("credential_value");
      const names = values.list("credential_name");
      return write.mutateAsync({
        name: values.text("name"),
        timeout_seconds: Number(values.text("timeout_seconds")),
        enabled: !!values.text("enabled"),
        repo_ids: everywhere
          ? null
          : repos.data
            ? values.list("repo_ids")
            : (server?.repo_ids ?? []),
        credentials: Object.fromEntries(names.map((name, at) => [name.trim(), secrets[at] ?? ""])),
        ...(kind === "url"
          ? { url: values.text("url") }
          : {
              command: splitArguments(values.text("command")),
              sees_files: !!values.text("sees_files"),
            }),
      });
    },
    onSuccess: onClose,
  });
  return (
    <Dialog
      title={server ? t("Edit the MCP server") : t("Add an MCP server")}
      description={
        server
          ? t("With another URL, command or view of files, its tools count as new.")
          : t("It gets whatever an agent puts in a call, which may include your code.")
      }
      onClose={onClose}
    >
      <Form
        error={save.error}
        onSubmit={save.mutate}
        actions={<DialogActions submit={t("Save server")} busy={save.isPending} />}
      >
        <FieldRow>
          <TextField
            name="name"
            label={t("Name")}
            hint={t("Lower-case letters, digits and hyphens.")}
            maxLength={24}
            defaultValue={server?.name}
            readOnly={!!server}
            required
          />
          <TextField
            name="timeout_seconds"
            type="number"
            min={1}
            max={300}
            label={t("Seconds to answer in")}
            defaultValue={server?.timeout_seconds ?? 60}
            required
          />
        </FieldRow>
        <Segmented label={t("Kind")} value={kind} choices={KINDS} onChange={setKind} />
        {kind === "url" ? (
          <TextField
            name="url"
            type="url"
            label={t("URL")}
            defaultValue={server?.url ?? ""}
            required
          />
        ) : (
          <>
            <TextareaField
              name="command"
              label={t("Command")}
              hint={t("It has no network, so the operator must install its program under /usr.")}
              defaultValue={formatCommand(server?.command ?? [])}
              rows={2}
              spellCheck={false}
              className="font-mono text-sm"
              required
            />
            <Checkbox name="sees_files" defaultChecked={server?.sees_files}>
              {t("Give it a copy of the files that the member may read, at /workspace")}
            </Checkbox>
          </>
        )}
        <Credentials
          stored={server?.credential_names ?? []}
          legend={kind === "url" ? t("Secret headers") : t("Secret variables")}
        />
        <div>
          <Checkbox name="enabled" defaultChecked={server?.enabled ?? true}>
            {t("Offer its tools to agents")}
          </Checkbox>
          <Checkbox checked={everywhere} onChange={({ target }) => setEverywhere(target.checked)}>
            {t("In all repositories")}
          </Checkbox>
        </div>
        {!everywhere && (
          <CheckboxGroup label={t("Repositories")}>
            <Loaded query={repos}>
              {(all) =>
                all.map(({ id, name }) => (
                  <Checkbox
                    key={id}
                    name="repo_ids"
                    value={id}
                    defaultChecked={server?.repo_ids?.includes(id)}
                  >
                    {name}
                  </Checkbox>
                ))
              }
            </Loaded>
          </CheckboxGroup>
        )}
      </Form>
    </Dialog>
  );
}

function Credentials({ stored, legend }: { stored: string[]; legend: string }) {
  const [rows, setRows] = useState(stored.map((name, key) => ({ name, key })));
  const add = () => setRows([...rows, { name: "", key: (rows.at(-1)?.key ?? 0) + 1 }]);
  return (
    <fieldset className="flex min-w-0 flex-col gap-2">
      <legend className="mb-1.5 text-sm font-medium">{legend}</legend>
      {rows.map(({ name, key }) => (
        <div key={key} className="flex items-center gap-2">
          <Input
            name="credential_name"
            aria-label={t("Its name")}
            placeholder={t("Its name")}
            defaultValue={name}
            readOnly={!!name}
            required
          />
          <Input
            name="credential_value"
            type="password"
            autoComplete="new-password"
            aria-label={t("Its secret value")}
            placeholder={name ? t("Stored") : t("Its secret value")}
            required={!name}
          />
          <IconButton
            label={t("Remove")}
            icon={X}
            onClick={() => setRows(rows.filter((row) => row.key !== key))}
          />
        </div>
      ))}
      <Button size="sm" icon={Plus} className="w-fit" onClick={add}>
        {t("Add a credential")}
      </Button>
    </fieldset>
  );
}
