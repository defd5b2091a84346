import { useQuery } from "@tanstack/react-query";
import type { Session } from "@/api/types";
import { Loaded } from "@/ui/Loaded";
import { commitsQuery } from "./api";
import { ChangeView } from "./ChangeView";
import { changeQuery } from "./change";
import { ChecksView } from "./checks/ChecksView";
import { CommitList } from "./commit/CommitList";
import { useLiveChange } from "./useLiveChange";

/** It stays mounted behind the other tabs, and keeps the change fresh for them. */
export function ChangeTab({ changeId, session }: { changeId: string; session?: Session }) {
  const { query, offline } = useLiveChange(changeId);
  return (
    <Loaded query={query}>
      {(change) => <ChangeView key={change.id} {...{ change, session, offline }} />}
    </Loaded>
  );
}

export function ChecksTab({ changeId }: { changeId: string }) {
  return (
    <Loaded query={useQuery(changeQuery(changeId))}>
      {(change) => <ChecksView change={change} />}
    </Loaded>
  );
}

function useCommits(sessionId: string) {
  return useQuery({
    ...commitsQuery(sessionId),
    select: (changes) => changes.filter(({ commit }) => commit),
  });
}

export function CommitsTab({ changeId, sessionId }: { changeId: string; sessionId: string }) {
  const canRevert = useQuery(changeQuery(changeId)).data?.can_commit ?? false;
  return (
    <Loaded query={useCommits(sessionId)}>
      {(commits) => <CommitList sessionId={sessionId} commits={commits} canRevert={canRevert} />}
    </Loaded>
  );
}

export function useTabCounts(changeId: string, sessionId: string) {
  return {
    files: useQuery({ ...changeQuery(changeId), select: (c) => c.files.length + c.more_files })
      .data,
    commits: useCommits(sessionId).data?.length,
  };
}
