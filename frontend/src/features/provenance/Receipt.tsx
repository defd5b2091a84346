import { useQuery } from "@tanstack/react-query";
import { Download, Upload } from "lucide-react";
import { keysQuery } from "@/features/proof/api";
import { keyOptions } from "@/features/proof/commands";
import { holds, reposQuery } from "@/features/repos/api";
import { t, translateProblem } from "@/i18n";
import { Button } from "@/ui/Button";
import { CodeBlock } from "@/ui/CodeBlock";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { Section } from "@/ui/Page";
import { type Provenance, usePushReceipt, useSaveReceipt } from "./api";

const NOTES = "refs/notes/countersign";

export function Receipt({ told: { commit, repo_id, ...told } }: { told: Provenance }) {
  const [save, push] = [useSaveReceipt(commit), usePushReceipt(commit)];
  const { status, problem } = push.data ?? told.receipt;
  const repo = useQuery(reposQuery).data?.find(({ id }) => id === repo_id);
  const keys = keyOptions(useQuery(keysQuery).data ?? []);
  const check =
    status === "pushed"
      ? `git fetch origin ${NOTES}:${NOTES}\ncountersign verify-commit ${commit}`
      : `countersign verify-commit ${commit} \\\n  --receipt ${commit}.receipt.jsonl`;
  const again = repo && holds(repo, "commit") && (
    <Button size="sm" icon={Upload} busy={push.isPending} onClick={() => push.mutate()}>
      {t("Push it again")}
    </Button>
  );
  return (
    <Section
      title={t("Receipt")}
      description={t("It ties this commit to the record, and holds hashes and ids but no prompt.")}
      action={
        <Button icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
          {t("Download the receipt")}
        </Button>
      }
    >
      <ErrorNotice error={save.error ?? push.error} />
      {status !== "pushed" && (
        <Notice
          tone="warn"
          action={again}
          title={
            status === "refused"
              ? t("The repository does not have the receipt, so download it")
              : t("The receipt is not pushed yet, and will be tried again")
          }
        >
          {problem && translateProblem(problem)}
        </Notice>
      )}
      <CodeBlock label={t("Check it in any clone, without this server")}>{check + keys}</CodeBlock>
    </Section>
  );
}
