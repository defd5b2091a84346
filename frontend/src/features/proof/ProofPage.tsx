import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, Download } from "lucide-react";
import { Link } from "react-router";
import { t } from "@/i18n";
import { Button, buttonClass } from "@/ui/Button";
import { CodeBlock } from "@/ui/CodeBlock";
import { dateTime } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { ErrorNotice } from "@/ui/Notice";
import { Page, Section } from "@/ui/Page";
import { keysQuery, type Status, statusQuery, useSaveCheckpoint } from "./api";
import { keyOptions } from "./commands";
import { Keys } from "./Keys";
import { Webhook } from "./Webhook";

export function ProofPage() {
  const query = useQuery(statusQuery);
  return (
    <Page
      title={t("Keys and checkpoints")}
      description={t(
        "With a key and a checkpoint kept elsewhere, you need not trust this server or its operator.",
      )}
      action={
        <Link to="/audit" className={buttonClass()}>
          <ArrowLeft aria-hidden className="size-3.5" />
          {t("Audit")}
        </Link>
      }
    >
      <Loaded query={query}>
        {(status) => (
          <>
            <Keys />
            <Checkpoint checkpoint={status.last_checkpoint} />
            <Webhook hook={status.webhook} />
            <Elsewhere />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Checkpoint({ checkpoint }: { checkpoint: Status["last_checkpoint"] }) {
  const save = useSaveCheckpoint();
  return (
    <Section
      title={t("Checkpoint")}
      description={t("It signs every record so far. A later log must begin with the same ones.")}
      action={
        <Button icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
          {t("Sign and download")}
        </Button>
      }
    >
      <ErrorNotice error={save.error} />
      {checkpoint && (
        <CodeBlock
          keepLines
          label={t("Signed {time}.", { time: dateTime(new Date(checkpoint.time)) })}
        >
          {checkpoint.note}
        </CodeBlock>
      )}
    </Section>
  );
}

function Elsewhere() {
  const keys = keyOptions(useQuery(keysQuery).data ?? []);
  const watch = `countersign audit watch --url ${location.origin} --state checkpoint.txt`;
  return (
    <Section
      title={t("On another machine")}
      description={t("Each command exits with 1 if it finds a fault, and names it.")}
    >
      <CodeBlock label={t("Verify an export or an evidence bundle, offline")}>
        {`countersign audit verify --file audit.jsonl${keys}`}
      </CodeBlock>
      <CodeBlock label={t("Follow the log, with a token that has the scope audit")}>
        {`COUNTERSIGN_TOKEN=… ${watch}${keys}`}
      </CodeBlock>
    </Section>
  );
}
