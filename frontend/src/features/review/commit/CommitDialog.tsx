import { useIsMutating, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { hasCode } from "@/api/problem";
import type { Change, Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";
import { useAnnounceCommit } from "@/features/provenance/announce";
import { repoQuery } from "@/features/repos/api";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextareaField } from "@/ui/Form";
import { shortHash } from "@/ui/format";
import { submitOnChord } from "@/ui/keys";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { Waiting } from "@/ui/Spinner";
import { useDraft } from "@/ui/useDraft";
import { CHANGES } from "../api";
import { AcceptedChecks } from "../checks/AcceptedChecks";
import { AcceptedSecrets } from "../secrets/AcceptedSecrets";
import { AcceptedFiles } from "./AcceptedFiles";
import { announcePullRequest } from "./announce";
import { commitChange, planQuery, updateChange, useRefreshAfterCommit } from "./api";
import { type Aim, Destination, firstAim } from "./Destination";

interface CommitDialogProps {
  change: Change;
  onClose(): void;
}

export function CommitDialog({ change, onClose }: CommitDialogProps) {
  const deciding = useIsMutating({ mutationKey: ["decide", change.id] }) > 0;
  const plan = useQuery({ ...planQuery(change), enabled: !deciding });
  return (
    <Dialog
      title={t("Commit the accepted hunks")}
      description={t("One signed commit in your name, pushed with its receipt.")}
      onClose={onClose}
    >
      {deciding ? (
        <Waiting />
      ) : (
        <Loaded query={plan}>
          {(data) => <CommitForm change={change} plan={data} onClose={onClose} />}
        </Loaded>
      )}
    </Dialog>
  );
}

function CommitForm({
  change,
  plan,
  onClose,
}: CommitDialogProps & { plan: Schemas["CommitPlan"] }) {
  // What is signed is what was shown. If someone accepts more meanwhile, the server refuses.
  const [shown, setShown] = useState(change);
  const [typed, setTyped] = useDraft(`commit:${change.id}`);
  const [touched, setTouched] = useState(typed !== "");
  const message = touched ? typed : plan.message;
  const [aim, setAim] = useState(firstAim(plan));
  const repo = useQuery(repoQuery(change.repo_id)).data;
  const refresh = useRefreshAfterCommit(change.session_id);
  const announce = useAnnounceCommit();
  const commit = useMutation({
    mutationFn: (to: Aim) =>
      commitChange(change.id, { message: message.trim(), version: shown.version, ...to }),
    onSuccess: (made) => {
      setTyped("");
      const values = { commit: shortHash(made.commit), branch: made.branch };
      announce(t("Committed {commit} to {branch}", values), made);
      if (made.pull_request) announcePullRequest(made.pull_request);
      onClose();
    },
    onSettled: () => void refresh(),
  });
  const update = useWrite(CHANGES, async () => {
    const { conflicts } = await updateChange(change.id);
    if (conflicts.length === 0) toast.success(t("The change is up to date with its branch."));
    else
      toast.warning(
        t("Resolve the conflicts in {paths}, then commit.", { paths: conflicts.join(", ") }),
      );
    onClose();
  });

  const outdated = !commit.isPending && change.version !== shown.version;
  const moved = hasCode(commit.error, "merge_conflict", "branch_moved");
  const blocked = hasCode(
    commit.error,
    "merge_conflict",
    "branch_moved",
    "checkout_dirty",
    "push_refused",
  )
    ? commit.error
    : null;
  const toNewBranch = () => {
    const to = { branch: plan.new_branch, pull_request: plan.git_host_kind !== null };
    setAim(to);
    commit.mutate(to);
  };
  const showLatest = () => {
    setShown(change);
    commit.reset();
  };
  const updateButton = (
    <Button size="sm" busy={update.isPending} onClick={() => update.mutate()}>
      {t("Update the change")}
    </Button>
  );

  return (
    <Form
      error={update.error ?? (blocked ? null : commit.error)}
      onSubmit={() => commit.mutate({ ...aim, branch: aim.branch.trim() })}
      actions={<DialogActions submit={t("Commit")} busy={commit.isPending} />}
    >
      <AcceptedFiles change={shown} />
      <TextareaField
        autoFocus
        required
        name="message"
        label={t("Commit message")}
        rows={4}
        value={message}
        onKeyDown={submitOnChord}
        onChange={(event) => {
          setTouched(true);
          setTyped(event.target.value);
        }}
      />
      <Destination plan={plan} defaultBranch={repo?.default_branch} aim={aim} onChange={setAim} />
      <AcceptedSecrets />
      <AcceptedChecks change={change} required={plan.required_checks} />
      {plan.second_person_needed && !commit.error && (
        <Notice tone="warn">
          {t(
            "In this repository, someone other than the requester commits. The change waits in their reviews.",
          )}
        </Notice>
      )}
      {plan.hidden_accepted_files > 0 && (
        <Notice tone="warn">
          {t(
            "Some accepted hunks are on paths that you may not read. Someone who may must commit them.",
          )}
        </Notice>
      )}
      {plan.behind && !blocked && (
        <Notice action={updateButton}>
          {t("{branch} has moved since this change began. The two will be merged line by line.", {
            branch: plan.branch,
          })}
        </Notice>
      )}
      {outdated && (
        <Notice
          tone="warn"
          action={
            <Button size="sm" onClick={showLatest}>
              {t("Show the latest")}
            </Button>
          }
        >
          {t("The accepted hunks have changed since you opened this.")}
        </Notice>
      )}
      {blocked && (
        <Notice tone="warn" title={t("Nothing was committed")}>
          <p>{blocked.message}</p>
          <p className="mt-2 flex flex-wrap gap-2">
            {moved && updateButton}
            <Button size="sm" onClick={toNewBranch}>
              {plan.git_host_kind
                ? t("Open a pull request from {branch}", { branch: plan.new_branch })
                : t("Commit to {branch}", { branch: plan.new_branch })}
            </Button>
          </p>
        </Notice>
      )}
    </Form>
  );
}
