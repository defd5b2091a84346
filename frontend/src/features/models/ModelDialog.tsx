import { useQuery } from "@tanstack/react-query";
import { PlugZap } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Model } from "@/api/types";
import { converses } from "@/features/routing/api";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form } from "@/ui/Form";
import { useDebounced } from "@/ui/useDebounced";
import { AdvancedFields } from "./AdvancedFields";
import { factsQuery, useOffer, useSaveModel, useTestDraft } from "./api";
import {
  bodyOf,
  connectionOf,
  type Draft,
  draftOf,
  figuresOf,
  inSavedOrder,
  seesImages,
} from "./draft";
import { EndpointFields } from "./EndpointFields";
import { FigureFields } from "./FigureFields";
import { Findings } from "./Findings";
import { ModelChoice } from "./ModelChoice";

export interface ModelDialogProps {
  /** Left out to add one. */
  model?: Model;
  /** `passed` says that these very settings have just passed their test. */
  onSaved(id: string, passed: boolean): void;
  onClose(): void;
}

const HARMLESS = ["name", "rating", "sees_images"];

export default function ModelDialog({ model, onSaved, onClose }: ModelDialogProps) {
  const [draft, setDraft] = useState(() => draftOf(model));
  const [error, setError] = useState<Error | null>(null);
  const save = useSaveModel(model?.id);
  const test = useTestDraft(model?.id);
  const offer = useOffer(model?.id);

  const name = draft.model.trim();
  const bundled = useQuery(factsQuery(draft.preset || "gateway", useDebounced(name))).data;
  const facts = [...(offer.data?.results ?? []), bundled].find((each) => each?.id === name);
  const figures = figuresOf(draft, model, facts);
  const sees_images = seesImages(draft, model, facts);
  const body = () => bodyOf({ ...draft, sees_images }, figures, model);
  const passed = test.data?.ok === true;

  // A test's findings push the buttons down, out of a small window.
  const testButton = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (test.status !== "idle") testButton.current?.scrollIntoView({ block: "nearest" });
  }, [test.status]);

  function edit(changes: Partial<Draft>) {
    setDraft((before) => ({ ...before, ...changes }));
    if (Object.keys(changes).some((field) => !HARMLESS.includes(field))) test.reset();
    if ("base_url" in changes || (offer.isError && !("model" in changes))) offer.reset();
  }

  /** Whichever of the three requests was refused last marks the fields. */
  function attempt(request: () => Promise<unknown>) {
    setError(null);
    Promise.resolve().then(request).catch(setError);
  }

  async function submit() {
    const saved = await save.mutateAsync(body());
    onClose();
    onSaved(saved.id, passed);
  }

  function tryOut() {
    setDraft({ ...draft, keys: inSavedOrder(draft.keys) });
    return test.mutateAsync(body());
  }

  const actions = (
    <>
      <Button
        ref={testButton}
        icon={PlugZap}
        className="mr-auto scroll-mb-8"
        busy={test.isPending}
        onClick={(event) => event.currentTarget.form?.reportValidity() && attempt(tryOut)}
      >
        {t("Test")}
      </Button>
      <DialogActions submit={passed ? t("Save") : t("Save and test")} busy={save.isPending} />
    </>
  );
  return (
    <Dialog
      wide
      title={model ? t("Edit {name}", { name: model.name }) : t("Add a model")}
      description={t("The agent sends it your prompts and the files that it reads.")}
      onClose={onClose}
    >
      <Form error={error} onSubmit={() => attempt(submit)} actions={actions}>
        <EndpointFields draft={draft} edit={edit} saved={model} />
        <ModelChoice
          draft={draft}
          edit={edit}
          offer={offer}
          onList={() => attempt(async () => offer.mutate(connectionOf(draft, model)))}
        />
        {converses(draft) && (
          <div className="-mx-2 -my-1.5">
            <Checkbox
              checked={sees_images ?? false}
              onChange={({ target }) => edit({ sees_images: target.checked })}
            >
              {t("It can see images")}
            </Checkbox>
          </div>
        )}
        <FigureFields draft={draft} edit={edit} figures={figures} facts={facts} />
        <AdvancedFields draft={draft} edit={edit} saved={model} />
        <Findings diagnosis={test.data} busy={test.isPending} />
      </Form>
    </Dialog>
  );
}
