import { useQuery } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { useState } from "react";
import type { Model } from "@/api/types";
import { healthQuery } from "@/features/models/api";
import { describePrices } from "@/features/models/figures";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { Checkbox, CheckboxGroup } from "@/ui/Checkbox";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Form, SelectField, TextField } from "@/ui/Form";
import { type Route, useSaveRoute } from "./api";

export const ORDERS: Record<Route["order"], { label: string; hint: string }> = {
  manual: { label: t("As listed"), hint: t("The arrows below set the order.") },
  cost: {
    label: t("Cheapest first"),
    hint: t("By the price of a typical step. A model without prices comes last."),
  },
  rating: {
    label: t("Most capable first"),
    hint: t("By the capability that you gave each model."),
  },
  latency: {
    label: t("Fastest first"),
    hint: t("By the median of each model's latest calls, as each run starts."),
  },
};

interface RouteDialogProps {
  route?: Route;
  models: Model[];
  onClose(): void;
}

export function RouteDialog({ route, models, onClose }: RouteDialogProps) {
  const save = useSaveRoute(route?.id);
  const [order, setOrder] = useState(route?.order ?? "manual");
  const [ids, setIds] = useState(route?.model_ids ?? []);
  return (
    <Dialog
      title={route ? t("Edit {name}", { name: route.name }) : t("Add a route")}
      description={t("Members choose it for a session as they would a model.")}
      onClose={onClose}
    >
      <Form
        error={
          ids.length > 0 || !save.error ? save.error : new Error(t("Tick at least one model."))
        }
        onSubmit={(values) =>
          save.mutate({ name: values.text("name"), order, model_ids: ids }, { onSuccess: onClose })
        }
        actions={<DialogActions submit={t("Save")} busy={save.isPending} />}
      >
        <TextField
          name="name"
          label={t("Name")}
          defaultValue={route?.name}
          maxLength={100}
          required
        />
        <SelectField
          name="order"
          label={t("Order")}
          hint={ORDERS[order].hint}
          value={order}
          onChange={({ target }) => setOrder(target.value as Route["order"])}
        >
          {Object.entries(ORDERS).map(([value, { label }]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectField>
        <Lineup models={models} ids={ids} order={order} onChange={setIds} />
      </Form>
    </Dialog>
  );
}

interface LineupProps {
  models: Model[];
  ids: string[];
  order: Route["order"];
  onChange(ids: string[]): void;
}

/** The figure by which the route would place this model. */
function Standing({ model, order }: { model: Model; order: Route["order"] }) {
  const ms = useQuery({ ...healthQuery(model.id), enabled: order === "latency" }).data?.latency_ms;
  return {
    manual: model.model !== model.name && model.model,
    cost: describePrices(model),
    rating: t("capability {rating} of 5", { rating: model.rating }),
    latency: typeof ms === "number" ? t("median {ms, number} ms", { ms }) : t("not measured yet"),
  }[order];
}

/** The ticked models stand first, in their order. */
function Lineup({ models, ids, order, onChange }: LineupProps) {
  const placeOf = ({ id }: Model) => (ids.includes(id) ? ids.indexOf(id) : ids.length);
  const without = (id: string) => ids.filter((each) => each !== id);
  return (
    <CheckboxGroup label={t("Models")}>
      {models
        .toSorted((a, b) => placeOf(a) - placeOf(b))
        .map((model, place) => (
          <div key={model.id} className="flex items-center *:first:min-w-0 *:first:flex-1">
            <Checkbox
              checked={ids.includes(model.id)}
              onChange={({ target }) =>
                onChange(target.checked ? [...ids, model.id] : without(model.id))
              }
              aside={<Standing model={model} order={order} />}
            >
              {model.name}
            </Checkbox>
            {order === "manual" && (
              <IconButton
                label={t("Try {name} earlier", { name: model.name })}
                icon={ArrowUp}
                className={place === 0 || !ids.includes(model.id) ? "invisible" : undefined}
                onClick={() => onChange(without(model.id).toSpliced(place - 1, 0, model.id))}
              />
            )}
          </div>
        ))}
    </CheckboxGroup>
  );
}
