import { useQuery } from "@tanstack/react-query";
import { Gavel, Plus } from "lucide-react";
import { useState } from "react";
import { useActorName } from "@/features/audit/api";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { ConfirmDialog, Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextField } from "@/ui/Form";
import { day } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { List, Row, Section } from "@/ui/Page";
import { type Hold, holdsQuery, usePlaceHold, useReleaseHold } from "./api";
import { readSubject, SubjectFields, useDialog, useSubjectName } from "./subjects";

export function Holds({ editable }: { editable: boolean }) {
  const query = useQuery(holdsQuery);
  const { sessionId, open, close } = useDialog("hold");
  const none = t("Nothing is held. Place a hold when content must be kept as evidence.");
  return (
    <Section
      title={t("Legal holds")}
      description={t("While one stands, nothing that it covers is erased or deleted.")}
      action={
        editable && (
          <Button icon={Plus} onClick={open}>
            {t("Place a hold")}
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {(holds) => (
          <List empty={<p className="px-4 py-3 text-muted">{none}</p>}>
            {holds.map((hold) => (
              <HoldRow key={hold.id} hold={hold} editable={editable} />
            ))}
          </List>
        )}
      </Loaded>
      {editable && sessionId !== null && <HoldDialog sessionId={sessionId} onClose={close} />}
    </Section>
  );
}

function HoldRow({ hold, editable }: { hold: Hold; editable: boolean }) {
  const [asking, setAsking] = useState(false);
  const release = useReleaseHold(hold.id);
  const placer = useActorName()(hold.placed_by_id);
  return (
    <Row
      icon={Gavel}
      title={useSubjectName()(hold)}
      detail={[placer, day(new Date(hold.created_at)), hold.reason].join(" · ")}
      actions={
        editable && (
          <Button size="sm" onClick={() => setAsking(true)}>
            {t("Release…")}
          </Button>
        )
      }
    >
      {asking && (
        <ConfirmDialog
          title={t("Release the hold “{reason}”?", { reason: hold.reason })}
          description={t("What is past the retention period is then erased within the hour.")}
          confirm={t("Release")}
          action={release}
          onClose={() => setAsking(false)}
        />
      )}
    </Row>
  );
}

function HoldDialog({ sessionId, onClose }: { sessionId: string; onClose(): void }) {
  const place = usePlaceHold();
  return (
    <Dialog
      title={t("Place a hold")}
      description={t("It also covers what is added later.")}
      onClose={onClose}
    >
      <Form
        error={place.error}
        onSubmit={(values) =>
          place.mutate(
            { ...readSubject(values), reason: values.text("reason") },
            { onSuccess: onClose },
          )
        }
        actions={<DialogActions submit={t("Place the hold")} busy={place.isPending} />}
      >
        <SubjectFields orAll sessionId={sessionId} />
        <TextField
          required
          name="reason"
          maxLength={500}
          label={t("Reason")}
          hint={t("Such as a case number. It stays on the record for good.")}
        />
      </Form>
    </Dialog>
  );
}
