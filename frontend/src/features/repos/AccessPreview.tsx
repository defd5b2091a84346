import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { ROLE_NAMES } from "@/features/auth/roles";
import { membersQuery } from "@/features/people/api";
import { t } from "@/i18n";
import { FieldRow, SelectField, TextField } from "@/ui/Form";
import { ErrorNotice } from "@/ui/Notice";
import { useDebounced } from "@/ui/useDebounced";
import { pathPreviewQuery, type Question } from "./api";
import { PreviewTree } from "./PreviewTree";
import { AccessBadge, Why } from "./Verdict";

interface AccessPreviewProps {
  repoId: string;
  question: Question;
  onMember(id: string): void;
}

/** The default branch as one member and their agents see it. */
export function AccessPreview({ repoId, question, onMember }: AccessPreviewProps) {
  const { data: members = [] } = useQuery(membersQuery);
  const [typed, setTyped] = useState("");
  const path = useDebounced(typed.trim());
  return (
    <div className="flex min-w-0 flex-col gap-3">
      <FieldRow>
        <SelectField
          name="member"
          label={t("View as")}
          value={question.member_id}
          onChange={(event) => onMember(event.target.value)}
        >
          {members.map(({ id, username, role }) => (
            <option key={id} value={id}>
              {username} · {ROLE_NAMES[role]}
            </option>
          ))}
        </SelectField>
        <TextField
          name="path"
          label={t("Check a path")}
          placeholder={t("Any file, or folder/")}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          className="font-mono text-sm placeholder:font-sans placeholder:text-base"
        />
      </FieldRow>
      <div role="status" className="empty:-mt-3">
        {path && <PathVerdict repoId={repoId} question={question} path={path} />}
      </div>
      <PreviewTree repoId={repoId} question={question} />
    </div>
  );
}

function PathVerdict({
  repoId,
  question,
  path,
}: {
  repoId: string;
  question: Question;
  path: string;
}) {
  const { data: verdict, error } = useQuery(pathPreviewQuery(repoId, question, path));
  if (error) return <ErrorNotice error={error} />;
  return (
    <p className="flex min-h-9.5 flex-wrap items-center gap-x-2 gap-y-1 rounded-lg border bg-sunken px-3 py-2 text-sm">
      <code className="grow wrap-anywhere">{path}</code>
      {verdict && (
        <>
          <span className="text-faint wrap-anywhere">
            <Why verdict={verdict} />
          </span>
          <AccessBadge access={verdict.access} />
        </>
      )}
    </p>
  );
}
