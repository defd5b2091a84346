import { Cpu, Pencil, Plus } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import type { Model } from "@/api/types";
import { converses } from "@/features/routing/api";
import { t } from "@/i18n";
import { Badge, ScriptedBadge } from "@/ui/Badge";
import { Button, type ButtonProps, IconButton } from "@/ui/Button";
import { ErrorNotice } from "@/ui/Notice";
import { Row } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { toastError } from "@/ui/toastError";
import { useMakeDefault, useRemoveModel, type useTestModel } from "./api";
import { Findings } from "./Findings";
import { Health } from "./Health";
import type { ModelDialogProps } from "./ModelDialog";

const LazyDialog = lazy(() => import("./ModelDialog"));

function ModelDialog(props: ModelDialogProps) {
  return (
    <Suspense>
      <LazyDialog {...props} />
    </Suspense>
  );
}

/** One test is shared by a list and its Add button, so saving a model tests it in its new row. */
type Test = ReturnType<typeof useTestModel>;

const afterSaving = (test: Test) => (id: string, passed: boolean) =>
  passed ? test.reset() : test.mutate(id);

export function AddModelButton({
  test,
  variant,
}: {
  test: Test;
  variant?: ButtonProps["variant"];
}) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant={variant} icon={Plus} onClick={() => setOpen(true)}>
        {t("Add a model")}
      </Button>
      {open && <ModelDialog onSaved={afterSaving(test)} onClose={() => setOpen(false)} />}
    </>
  );
}

export function ModelRow({ model, test }: { model: Model; test: Test }) {
  const [editing, setEditing] = useState(false);
  const update = useMakeDefault(model.id);
  const remove = useRemoveModel(model.id);
  const tested = test.variables === model.id;
  const makeDefault = () => update.mutate(undefined, { onError: toastError });

  const controls = (
    <>
      {!model.is_default && converses(model) && (
        <Button size="sm" variant="ghost" busy={update.isPending} onClick={makeDefault}>
          {t("Make default")}
        </Button>
      )}
      <Button size="sm" busy={tested && test.isPending} onClick={() => test.mutate(model.id)}>
        {t("Test")}
      </Button>
      <IconButton
        label={t("Edit {name}", { name: model.name })}
        icon={Pencil}
        onClick={() => setEditing(true)}
      />
    </>
  );
  return (
    <Row
      icon={Cpu}
      title={model.name}
      badges={
        <>
          {model.scripted && <ScriptedBadge />}
          {!converses(model) && <Badge tone="quiet">{t("Embeddings")}</Badge>}
          {model.is_default && <Badge tone="accent">{t("Default")}</Badge>}
        </>
      }
      detail={
        model.scripted ? t("Canned replies for the tour") : `${model.model} · ${model.base_url}`
      }
      actions={
        <>
          {!model.scripted && controls}
          <RemoveButton
            name={model.name}
            consequence={
              converses(model)
                ? t("Sessions that use it will need another model before they can go on.")
                : t("Search by meaning will no longer use it.")
            }
            action={remove}
          />
        </>
      }
    >
      {!model.scripted && <Health model={model} />}
      {tested && <Findings diagnosis={test.data} busy={test.isPending} />}
      {tested && <ErrorNotice error={test.error} />}
      {editing && (
        <ModelDialog model={model} onSaved={afterSaving(test)} onClose={() => setEditing(false)} />
      )}
    </Row>
  );
}
