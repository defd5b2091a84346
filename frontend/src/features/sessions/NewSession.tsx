import { useQuery } from "@tanstack/react-query";
import { ArrowUp, FolderGit2, GitBranch } from "lucide-react";
import { useState } from "react";
import type { Model, Repository } from "@/api/types";
import { writeAttached } from "@/features/attachments/api";
import { useAttachments } from "@/features/attachments/useAttachments";
import { useMe } from "@/features/auth/me";
import { type Mode, ModePicker } from "@/features/conferring/ModePicker";
import { focusOf } from "@/features/conversation/mentions";
import { useMentions } from "@/features/conversation/useMentions";
import { repoPathsQuery } from "@/features/files/api";
import { GoalButton, useGoal } from "@/features/goals/GoalButton";
import { ProfilePicker } from "@/features/profiles/ProfilePicker";
import { branchesQuery } from "@/features/repos/api";
import { BarredNotice } from "@/features/routing/BarredNotice";
import { preselect, useOptions } from "@/features/routing/options";
import { type Effort, EffortPicker, ModelPicker } from "@/features/routing/Pickers";
import { repoCommandsQuery } from "@/features/skills/api";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Picker } from "@/ui/Menu";
import { ErrorNotice } from "@/ui/Notice";
import { PromptBox } from "@/ui/PromptBox";
import { useDraft } from "@/ui/useDraft";
import { useStartSession } from "./api";

export function NewSession({ models, repos }: { models: Model[]; repos: Repository[] }) {
  const { member } = useMe();
  const draftKey = `new-prompt:${member.id}`;
  const [prompt, setPrompt] = useDraft(draftKey);
  const [repoId, setRepoId] = useDraft(`new-repo:${member.id}`);
  const [modelId, setModelId] = useDraft(`new-model:${member.id}`);
  const [pickedBranch, setBranch] = useState<string>();
  const [effort, setEffort] = useState<Effort>(null);
  const [mode, setMode] = useState<Mode>("build");
  const [profileId, setProfileId] = useState<string>();
  const { goal, setGoal } = useGoal(member.id);
  const start = useStartSession(() => {
    setPrompt("");
    writeAttached(draftKey);
    if (mode === "build") setGoal(undefined);
  });

  const isSample = (repo: Repository) => models.some((model) => model.tour?.repo_id === repo.id);
  const repo = repos.find(({ id }) => id === repoId) ?? repos.find((r) => !isSample(r)) ?? repos[0];
  const mentions = useMentions(
    draftKey,
    (q) => repoPathsQuery(repo?.id ?? "", pickedBranch ?? "", q),
    repoCommandsQuery(repo?.id ?? "", pickedBranch),
    "below",
  );
  const options = useOptions(repo?.id);
  const chosen = preselect(options, modelId);
  const attached = useAttachments(draftKey, chosen?.id);
  if (!repo) return null;
  const branch = pickedBranch ?? repo.default_branch;

  return (
    <div className="flex flex-col gap-3">
      <PromptBox
        tall
        label={t("Prompt")}
        placeholder={t("Describe a bug to fix or a feature to build. @ names a file, / a command.")}
        value={prompt}
        onChange={setPrompt}
        ready={!start.isPending && !attached.uploading}
        {...attached.box}
        onSend={(prompt) =>
          start.mutate({
            prompt,
            focus: focusOf(draftKey, prompt),
            files: attached.files,
            repo_id: repo.id,
            ...chosen?.fields,
            reasoning_effort: effort,
            mode,
            profile_id: profileId,
            goal: mode === "build" ? goal : undefined,
            branch: pickedBranch,
          })
        }
        field={mentions.field}
        options={
          <>
            <Picker
              label={t("Repository")}
              icon={FolderGit2}
              value={repo.id}
              choices={repos.map(({ id, name }) => ({ value: id, label: name }))}
              onChange={(id) => {
                setRepoId(id);
                setBranch(undefined);
              }}
            />
            <BranchPicker repoId={repo.id} branch={branch} onChange={setBranch} />
            <ProfilePicker
              value={profileId}
              onChange={(profile) => {
                setProfileId(profile?.id);
                setMode(profile?.mode ?? "build");
                setModelId(profile?.route_id ?? profile?.model_id ?? modelId);
              }}
            />
            <ModePicker value={mode} onChange={setMode} />
            <ModelPicker
              options={options}
              value={chosen?.id}
              onChange={({ id }) => setModelId(id)}
            />
            <EffortPicker value={effort} onChange={setEffort} />
            {mode === "build" && <GoalButton box={member.id} repoId={repo.id} />}
          </>
        }
        actions={
          <>
            {attached.button}
            <Button
              type="submit"
              variant="primary"
              icon={ArrowUp}
              busy={start.isPending}
              disabled={!prompt.trim() || attached.uploading}
            >
              {t("Start")}
            </Button>
          </>
        }
      >
        {mentions.list}
      </PromptBox>
      <BarredNotice repoId={repo.id} chosen={chosen?.id} />
      <ErrorNotice error={start.error} />
    </div>
  );
}

function BranchPicker(props: { repoId: string; branch: string; onChange(name: string): void }) {
  const { data: branches } = useQuery(branchesQuery(props.repoId));
  const names = branches?.map(({ name }) => name) ?? [];
  if (!names.includes(props.branch)) names.unshift(props.branch);
  return (
    <Picker
      label={t("Branch")}
      icon={GitBranch}
      value={props.branch}
      choices={names.map((name) => ({ value: name, label: name }))}
      onChange={props.onChange}
    />
  );
}
