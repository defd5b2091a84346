import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { fetchTie, type GitHost, hostsQuery, renewWebhook, type Tie } from "@/features/hosts/api";
import { PasteWebhook } from "@/features/hosts/PasteWebhook";
import { RepoPicker } from "@/features/hosts/RepoPicker";
import { t } from "@/i18n";
import { Button, type ButtonProps } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, type FormValues, SelectField, TextField } from "@/ui/Form";
import { useConnectRepo } from "./api";
import { parseCommands } from "./commands";
import { CommandsField, CredentialField, readCredential } from "./RepoFields";

export function ConnectRepoButton({ variant }: Pick<ButtonProps, "variant">) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant={variant} icon={Plus} onClick={() => setOpen(true)}>
        {t("Connect a repository")}
      </Button>
      {open && <ConnectRepoDialog onClose={() => setOpen(false)} />}
    </>
  );
}

function nameFrom(url: string): string {
  const path = url.trim().replace(/\/?(\.git)?\/*$/, "");
  return path.split(/[/:]/).at(-1) ?? "";
}

interface ConnectRepoProps {
  /** The id of the git host to pick from. Left out, it is the first. */
  from?: string;
  onClose(): void;
}

export function ConnectRepoDialog({ from, onClose }: ConnectRepoProps) {
  const hosts = useQuery(hostsQuery);
  const [unhooked, setUnhooked] = useState<Tie>();
  if (unhooked) return <PasteWebhook tie={unhooked} onClose={onClose} />;
  return (
    <Dialog
      title={t("Connect a repository")}
      description={t("Countersign works on a mirror, and pushes only what you commit.")}
      onClose={onClose}
    >
      <ConnectForm
        hosts={hosts.data ?? []}
        from={from}
        onDone={(tie) => (tie?.webhook.secret ? setUnhooked(tie) : onClose())}
      />
    </Dialog>
  );
}

/** The repository is connected whatever comes of this, and its settings can try again. */
async function webhookToPaste(repoId: string): Promise<Tie | null> {
  try {
    return (await fetchTie(repoId))?.webhook.registered ? null : await renewWebhook(repoId);
  } catch {
    return null;
  }
}

interface ConnectFormProps {
  hosts: GitHost[];
  from?: string;
  onDone(tie: Tie | null): void;
}

function ConnectForm({ hosts, from, onDone }: ConnectFormProps) {
  const [chosen, setChosen] = useState(from);
  const hostId = chosen ?? hosts[0]?.id;
  const [url, setUrl] = useState("");
  const [typedName, setName] = useState<string>();
  const connect = useConnectRepo();
  // Reading the commands can fail too, and should show like a refusal from the server.
  const submit = useMutation({
    mutationFn: async (values: FormValues) => {
      const { id } = await connect.mutateAsync({
        name: values.text("name"),
        url: url.trim(),
        commands: parseCommands(values.raw("commands")),
        ...(hostId ? { git_host_id: hostId } : readCredential(values)),
      });
      return hostId ? webhookToPaste(id) : null;
    },
    onSuccess: onDone,
  });
  return (
    <Form
      error={submit.error}
      onSubmit={submit.mutate}
      actions={<DialogActions submit={t("Connect")} busy={submit.isPending} />}
    >
      {hosts.length > 0 && (
        <SelectField
          name="git_host_id"
          label={t("Where it is")}
          value={hostId}
          onChange={(event) => {
            setChosen(event.target.value);
            setUrl("");
          }}
        >
          {hosts.map((host) => (
            <option key={host.id} value={host.id}>
              {host.name}
            </option>
          ))}
          <option value="">{t("Elsewhere: a URL or a path")}</option>
        </SelectField>
      )}
      {hostId ? (
        <RepoPicker key={hostId} hostId={hostId} url={url} onPick={setUrl} />
      ) : (
        <TextField
          name="url"
          label={t("Git URL or path")}
          placeholder="https://git.example.com/team/project.git"
          value={url}
          onChange={(event) => {
            setChosen("");
            setUrl(event.target.value);
          }}
          required
        />
      )}
      <TextField
        name="name"
        label={t("Name")}
        value={typedName ?? nameFrom(url)}
        onChange={(event) => setName(event.target.value)}
        required
      />
      {!hostId && <CredentialField url={url.trim()} />}
      <CommandsField />
    </Form>
  );
}
