import { useMutation, useQueryClient } from "@tanstack/react-query";
import {
  Archive,
  ArchiveRestore,
  Download,
  Ellipsis,
  Eraser,
  Gavel,
  GitCompareArrows,
  GitFork,
  type LucideIcon,
  Pencil,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { useMatch, useNavigate } from "react-router";
import { toast } from "sonner";
import type { Session } from "@/api/types";
import { useCan } from "@/features/auth/me";
import { useFork } from "@/features/forks/api";
import { type Command, useCommands } from "@/features/palette/commands";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { ConfirmDialog, Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextField } from "@/ui/Form";
import { Menu, MenuItem } from "@/ui/Menu";
import { toastError } from "@/ui/toastError";
import { writeDraft } from "@/ui/useDraft";
import {
  deleteSession,
  exportSession,
  promptDraftKey,
  SESSION_LISTS,
  sessionQuery,
  useIsMine,
  useUpdateSession,
} from "./api";
import { titleOf } from "./status";

const LONGEST_TITLE = 120;

/** What can be done to a whole session. On its own page the palette offers the same. */
export function SessionMenu({ session, label }: { session: Session; label: string }) {
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const isOpen = useMatch(`/sessions/${session.id}`) !== null;
  const navigate = useNavigate();
  const update = useUpdateSession(session.id);
  const fork = useFork(session.id);
  const save = useMutation({
    mutationFn: () => exportSession(session.id, titleOf(session)),
    onError: toastError,
  });

  // The promise outlives this menu, which leaves the list with its session.
  function archive(archived: boolean) {
    const undo = { label: t("Undo"), onClick: () => archive(false) };
    update
      .mutateAsync({ archived })
      .then(() => archived && toast(t("Session archived"), { action: undo }), toastError);
  }

  const exporting = {
    id: "export",
    icon: Download,
    label: t("Export as Markdown"),
    run: () => save.mutate(),
  };
  const comparing = {
    id: "compare",
    icon: GitCompareArrows,
    label: t("Compare with a fork"),
    run: () => navigate(`/sessions/${session.id}/compare`),
  };
  const usual = useIsMine(session)
    ? [
        {
          id: "rename",
          icon: Pencil,
          label: t("Rename the session…"),
          run: () => setDialog("rename"),
        },
        { id: "fork", icon: GitFork, label: t("Fork the session"), run: () => fork.mutate({}) },
        comparing,
        exporting,
        {
          id: "archive",
          icon: session.archived ? ArchiveRestore : Archive,
          label: session.archived ? t("Restore from the archive") : t("Archive the session"),
          run: () => archive(!session.archived),
        },
        {
          id: "delete",
          icon: Trash2,
          label: t("Delete the session…"),
          run: () => setDialog("delete"),
        },
      ]
    : [comparing, exporting];
  const retaining = [
    { id: "hold", icon: Gavel, label: t("Place a legal hold…") },
    { id: "erase", icon: Eraser, label: t("Erase it from the record…") },
  ].map((each) => ({
    ...each,
    run: () => navigate(`/settings/retention?${each.id}=${session.id}`),
  }));
  const actions: (Command & { icon: LucideIcon })[] = useCan("own")
    ? [...usual, ...retaining]
    : usual;
  useCommands(isOpen ? actions : []);

  const close = () => setDialog(undefined);
  return (
    <>
      <Menu trigger={<IconButton label={label} icon={Ellipsis} />}>
        {actions.map(({ id, icon, label, run }) => (
          // Once the menu has closed, a dialog finds its button focused, and returns there.
          <MenuItem key={id} icon={icon} onSelect={() => setTimeout(run)}>
            {label}
          </MenuItem>
        ))}
      </Menu>
      {dialog === "rename" && <RenameDialog session={session} onClose={close} />}
      {dialog === "delete" && <DeleteDialog session={session} isOpen={isOpen} onClose={close} />}
    </>
  );
}

function RenameDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const update = useUpdateSession(session.id);
  return (
    <Dialog
      title={t("Rename the session")}
      description={t("Lists, search and notifications use this title.")}
      onClose={onClose}
    >
      <Form
        error={update.error}
        onSubmit={(values) =>
          update.mutate({ title: values.text("title") }, { onSuccess: onClose })
        }
        actions={<DialogActions submit={t("Rename")} busy={update.isPending} />}
      >
        <TextField
          required
          name="title"
          label={t("Title")}
          maxLength={LONGEST_TITLE}
          defaultValue={session.title}
        />
      </Form>
    </Dialog>
  );
}

function DeleteDialog(props: { session: Session; isOpen: boolean; onClose(): void }) {
  const { session, isOpen, onClose } = props;
  const [navigate, queries] = [useNavigate(), useQueryClient()];
  const remove = useMutation({
    mutationFn: () => deleteSession(session.id),
    async onSuccess() {
      writeDraft(promptDraftKey(session.id), "");
      if (isOpen) await navigate("/", { replace: true });
      queries.removeQueries(sessionQuery(session.id));
      await queries.invalidateQueries({ queryKey: SESSION_LISTS });
    },
  });
  return (
    <ConfirmDialog
      title={t("Delete “{title}”?", { title: titleOf(session) })}
      description={t(
        "Its conversation and its uncommitted work are erased for good. Its commits and its audit records stay.",
      )}
      confirm={t("Delete")}
      action={remove}
      onClose={onClose}
    />
  );
}
