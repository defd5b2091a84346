import { useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { ApprovalBody, ApprovalFrame } from "./ApprovalCard";
import { approvalsQuery } from "./api";

/** Opening another member's call is recorded, so a long list opens them one by one. */
const OPEN_AT_FIRST = 3;

export function ApprovalsPage() {
  return (
    <Page title={t("Approvals")} description={t("The tool calls that wait for your word.")}>
      <Loaded query={useQuery(approvalsQuery)}>
        {(waiting) =>
          waiting.length === 0 ? (
            <EmptyState icon={ShieldCheck} title={t("Nothing waits for you")}>
              {t("A call appears here when the policy asks for a person, and you may answer it.")}
            </EmptyState>
          ) : (
            <div>
              {waiting.map((each, place) => (
                <Waiting key={each.id} approval={each} first={place < OPEN_AT_FIRST} />
              ))}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Waiting({ approval, first }: { approval: Schemas["ApprovalSummary"]; first: boolean }) {
  const [opened, setOpened] = useState(false);
  const about = (
    <Link to={`/sessions/${approval.session_id}`} className="link underline">
      {t("{member}'s session on {repo}", {
        member: approval.member_name,
        repo: approval.repo_name,
      })}
    </Link>
  );
  return (
    <ApprovalFrame {...approval} expiresAt={approval.expires_at} about={about}>
      {first || opened ? (
        <ApprovalBody id={approval.id} />
      ) : (
        <Button className="w-fit" onClick={() => setOpened(true)}>
          {t("Show the call")}
        </Button>
      )}
    </ApprovalFrame>
  );
}
