import { useInfiniteQuery } from "@tanstack/react-query";
import { Eraser } from "lucide-react";
import { useActorName } from "@/features/audit/api";
import { t } from "@/i18n";
import { Badge, type Tone } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextField } from "@/ui/Form";
import { day } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { List, Row, Section } from "@/ui/Page";
import { type Erasure, erasuresQuery, useErase } from "./api";
import { readSubject, SubjectFields, useDialog, useSubjectName } from "./subjects";

const STATUSES: Record<Erasure["status"], [Tone, string]> = {
  running: ["accent", t("Erasing…")],
  done: ["neutral", t("Erased")],
  failed: ["bad", t("Failed")],
};

export function Erasures({ editable }: { editable: boolean }) {
  const query = useInfiniteQuery(erasuresQuery);
  const { sessionId, open, close } = useDialog("erase");
  const none = t("No erasure has been ordered.");
  return (
    <Section
      title={t("Erasures")}
      description={t("Of one session, or of all that a member said and did.")}
      action={
        editable && (
          <Button icon={Eraser} onClick={open}>
            {t("Erase content…")}
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {(erasures) => (
          <List empty={<p className="px-4 py-3 text-muted">{none}</p>}>
            {erasures.map((erasure) => (
              <ErasureRow key={erasure.id} erasure={erasure} />
            ))}
          </List>
        )}
      </Loaded>
      <LoadMore query={query}>{t("Show older erasures")}</LoadMore>
      {editable && sessionId !== null && <EraseDialog sessionId={sessionId} onClose={close} />}
    </Section>
  );
}

function ErasureRow({ erasure }: { erasure: Erasure }) {
  const { sessions, records, created_at, reason, problem } = erasure;
  const [tone, status] = STATUSES[erasure.status];
  const counts = t(
    "{sessions, plural, one {# session} other {# sessions}} and {records, plural, one {# record} other {# records}}",
    { sessions, records },
  );
  const facts = [useActorName()(erasure.ordered_by_id), day(new Date(created_at)), counts, reason];
  return (
    <Row
      icon={Eraser}
      title={useSubjectName()(erasure)}
      badges={<Badge tone={tone}>{status}</Badge>}
      detail={facts.filter(Boolean).join(" · ")}
    >
      {problem && <p className="text-sm text-bad wrap-anywhere sm:pl-7">{problem.detail}</p>}
    </Row>
  );
}

function EraseDialog({ sessionId, onClose }: { sessionId: string; onClose(): void }) {
  const erase = useErase();
  return (
    <Dialog
      title={t("Erase content")}
      description={t(
        "Transcripts, staged files and the details of audit records go, and a session's forks go with it. Commits and earlier backups and exports stay as they are.",
      )}
      onClose={onClose}
    >
      <Form
        error={erase.error}
        onSubmit={(values) =>
          erase.mutate(
            { ...readSubject(values), reason: values.text("reason") },
            { onSuccess: onClose },
          )
        }
        actions={<DialogActions danger submit={t("Erase")} busy={erase.isPending} />}
      >
        <SubjectFields sessionId={sessionId} />
        <TextField
          name="reason"
          maxLength={500}
          label={t("Reason")}
          hint={t("Such as a case number. It stays on the record for good.")}
        />
        <Checkbox required>{t("I know that this cannot be undone.")}</Checkbox>
      </Form>
    </Dialog>
  );
}
