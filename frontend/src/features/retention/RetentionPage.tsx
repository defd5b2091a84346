import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { useCan } from "@/features/auth/me";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, TextField } from "@/ui/Form";
import { day } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { CARD, Page, Section } from "@/ui/Page";
import { retentionQuery, useSetRetention } from "./api";
import { Erasures } from "./Erasures";
import { Holds } from "./Holds";

const DAY_MS = 86_400_000;

export function RetentionPage() {
  const query = useQuery(retentionQuery);
  const owns = useCan("own");
  return (
    <Page
      title={t("Retention")}
      description={t(
        "Erasing removes what was said and staged. Who acted and when stays, and every proof holds.",
      )}
    >
      {!owns && <Notice>{t("Only an owner can change these.")}</Notice>}
      <Loaded query={query}>{({ days }) => <Period days={days} editable={owns} />}</Loaded>
      <Holds editable={owns} />
      <Erasures editable={owns} />
    </Page>
  );
}

function Period({ days, editable }: { days: number | null; editable: boolean }) {
  const [editing, setEditing] = useState(false);
  return (
    <Section
      title={t("Retention period")}
      description={t("A session is erased whole, once nothing has happened in it for this long.")}
    >
      <div className={`${CARD} flex min-h-14 items-center justify-between gap-3 px-4 py-3`}>
        <p className="font-medium">
          {days === null
            ? t("Content is kept for ever")
            : t("Content is kept for {days, plural, one {# day} other {# days}}", { days })}
        </p>
        {editable && <Button onClick={() => setEditing(true)}>{t("Change…")}</Button>}
      </div>
      {editing && <PeriodDialog saved={days} onClose={() => setEditing(false)} />}
    </Section>
  );
}

function PeriodDialog({ saved, onClose }: { saved: number | null; onClose(): void }) {
  const set = useSetRetention();
  const [typed, setTyped] = useState(String(saved ?? ""));
  const days = typed ? Number(typed) : null;
  const shorter = days !== null && days >= 1 && days <= 36_500 && days < (saved ?? Infinity);
  const onSuccess = () => {
    toast.success(t("Saved"));
    onClose();
  };
  return (
    <Dialog
      title={t("How long content is kept")}
      description={t("Commits, receipts and what is under a legal hold are never erased.")}
      onClose={onClose}
    >
      <Form
        error={set.error}
        onSubmit={() => set.mutate(days, { onSuccess })}
        actions={<DialogActions danger={shorter} submit={t("Save")} busy={set.isPending} />}
      >
        <TextField
          name="days"
          type="number"
          min={1}
          max={36_500}
          label={t("Number of days")}
          hint={t("Left empty, it is kept for ever.")}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        {shorter && (
          <Notice tone="warn">
            {t("Content from before {day} will be erased within the hour, for good.", {
              day: day(new Date(Date.now() - days * DAY_MS)),
            })}
          </Notice>
        )}
      </Form>
    </Dialog>
  );
}
