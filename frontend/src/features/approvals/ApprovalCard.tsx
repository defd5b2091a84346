import { useQuery } from "@tanstack/react-query";
import { Check, Pencil, ShieldQuestionMark, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasStatus } from "@/api/problem";
import { useCan } from "@/features/auth/me";
import { describeCall, isMcp } from "@/features/conversation/tools";
import { parseArguments } from "@/features/policy/arguments";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Input, Select, TextareaField } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice } from "@/ui/Notice";
import { useDraft } from "@/ui/useDraft";
import { type Answer, type Approval, approvalQuery, useAnswer } from "./api";
import { ExactCall } from "./ExactCall";
import { deadline } from "./words";

interface FrameProps {
  tool: string;
  reason: string;
  expiresAt: string;
  about?: ReactNode;
  children: ReactNode;
}

export function ApprovalFrame({ tool, reason, expiresAt, about, children }: FrameProps) {
  return (
    <section
      aria-label={t("Approval")}
      className="@container my-2 flex flex-col gap-3 rounded-lg border border-warn-wash/45 bg-surface p-3 shadow-card"
    >
      <header className="flex gap-2">
        <ShieldQuestionMark aria-hidden className="mt-0.5 size-4 shrink-0 text-warn" />
        <div className="min-w-0 flex-1 wrap-anywhere">
          <p className="font-medium">
            {t("Needs approval: {action}", { action: describeCall(tool, {}).label })}
          </p>
          {reason && <p className="text-muted">{reason}</p>}
          <p className="flex flex-wrap gap-x-3 text-sm text-faint">
            {about}
            <span>{deadline(expiresAt)}</span>
          </p>
        </div>
      </header>
      {children}
    </section>
  );
}

/** The whole call, and the ways to answer it. */
export function ApprovalBody({ id, guestSees }: { id: string; guestSees?: Approval["args"] }) {
  const query = useQuery(approvalQuery(id));
  if (guestSees && query.error && hasStatus(query.error, 403))
    return <ExactCall args={guestSees} />;
  return (
    <Loaded query={query}>
      {(approval) =>
        approval.can_answer ? (
          <Answering approval={approval} />
        ) : (
          <>
            <ExactCall args={approval.args} command={approval.command} />
            <p className="text-muted">{t("It waits for an owner or an admin to answer.")}</p>
          </>
        )
      }
    </Loaded>
  );
}

function Answering({ approval }: { approval: Approval }) {
  const answer = useAnswer(approval.id);
  const admin = useCan("administer");
  const [scope, setScope] = useState<Answer["scope"]>("once");
  const [comment, setComment] = useDraft(`approval:${approval.id}`);
  const [edited, setEdited] = useDraft(`approval-args:${approval.id}`);
  const [editing, setEditing] = useState(edited !== "");
  const args = editing ? parseArguments(edited) : undefined;
  const sent = answer.isPending || answer.isSuccess ? answer.variables.decision : undefined;

  function send(body: Answer) {
    const forget = () => {
      setComment("");
      setEdited("");
      setEditing(false);
    };
    answer.mutate({ ...body, comment }, { onSuccess: forget });
  }

  function toggleEditing() {
    setEdited(editing ? "" : JSON.stringify(approval.args, null, 2));
    setEditing(!editing);
  }

  return (
    <>
      {editing ? (
        <TextareaField
          name="args"
          label={t("Arguments")}
          hint={
            args ? t("The guard checks them again.") : t("The arguments must be a JSON object.")
          }
          rows={8}
          spellCheck={false}
          className="font-mono text-sm"
          value={edited}
          onChange={({ target }) => setEdited(target.value)}
        />
      ) : (
        <ExactCall args={approval.args} command={approval.command} />
      )}
      <Input
        aria-label={t("A word for the agent")}
        placeholder={t("A word for the agent (optional)")}
        maxLength={4000}
        value={comment}
        onChange={({ target }) => setComment(target.value)}
      />
      <ErrorNotice error={answer.error} />
      <div className="grid grid-cols-2 items-center gap-2 @md:flex @md:flex-wrap">
        <Button
          variant="primary"
          icon={Check}
          busy={sent === "approved"}
          disabled={!!sent || (editing && !args)}
          onClick={() => send({ decision: "approved", scope, args })}
        >
          {t("Approve")}
        </Button>
        <Select
          aria-label={t("For how long")}
          className="min-w-28"
          value={scope}
          onChange={({ target }) => setScope(target.value as Answer["scope"])}
        >
          <option value="once">{t("Once")}</option>
          <option value="session">{t("For this session")}</option>
          {admin && !isMcp(approval.tool) && <option value="rule">{t("Always, as a rule")}</option>}
        </Select>
        <span className="ml-auto contents gap-2 @md:flex">
          <Button icon={Pencil} disabled={!!sent} onClick={toggleEditing}>
            {editing ? t("Undo the edit") : t("Edit")}
          </Button>
          <Button
            variant="danger"
            icon={X}
            busy={sent === "denied"}
            disabled={!!sent}
            onClick={() => send({ decision: "denied" })}
          >
            {t("Deny")}
          </Button>
        </span>
      </div>
      {scope !== "once" && (
        <p className="text-sm text-faint">
          {REACH[isMcp(approval.tool) ? "mcp" : (scope ?? "session")]}
        </p>
      )}
    </>
  );
}

const REACH = {
  mcp: t("This very call is not asked about again in this session, unless the tool changes."),
  session: t(
    "These rules stop asking about this tool in this session. For a command, only about this very command.",
  ),
  rule: t("Adds an allow rule for this role on this repository, for these paths or this command."),
};
