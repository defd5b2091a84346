import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Input } from "@/ui/Form";
import { ErrorNotice } from "@/ui/Notice";

interface Props<Found> {
  label: string;
  test(text: string): Promise<Found>;
  children(found: Found): ReactNode;
}

export function TrialForm<Found>({ label, test, children }: Props<Found>) {
  const trial = useMutation({ mutationFn: (text: string) => test(text) });
  return (
    <div className="flex flex-col gap-2.5 border-t px-4 py-3">
      <form
        aria-label={label}
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          trial.mutate(String(new FormData(event.currentTarget).get("text")));
        }}
      >
        <Input name="text" aria-label={label} placeholder={label} required />
        <Button type="submit" busy={trial.isPending}>
          {t("Test")}
        </Button>
      </form>
      <ErrorNotice error={trial.error} />
      {trial.isSuccess && children(trial.data)}
    </div>
  );
}
