import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Route as RouteIcon } from "lucide-react";
import { useState } from "react";
import type { Model } from "@/api/types";
import { modelsQuery } from "@/features/models/api";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { List, Row, Section } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { converses, type Route, routesQuery, useRemoveRoute } from "./api";
import { ORDERS, RouteDialog } from "./RouteDialog";

export function Routes() {
  const query = useQuery(routesQuery);
  const { data: all = [] } = useQuery(modelsQuery);
  const [adding, setAdding] = useState(false);
  const models = all.filter((model) => converses(model) && !model.scripted);
  if (models.length === 0 && !query.data?.length) return null;
  const empty = (
    <EmptyState icon={RouteIcon} title={t("No routes yet")}>
      {t("Put two or more models in a route, and a run goes on when one of them fails.")}
    </EmptyState>
  );
  return (
    <Section
      title={t("Routes")}
      description={t(
        "A session on a route tries its models in turn. One that fails rests for a while.",
      )}
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {t("Add a route")}
        </Button>
      }
    >
      <Loaded query={query}>
        {(routes) => (
          <List empty={empty}>
            {routes.map((route) => (
              <RouteRow key={route.id} route={route} models={models} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <RouteDialog models={models} onClose={() => setAdding(false)} />}
    </Section>
  );
}

function RouteRow({ route, models }: { route: Route; models: Model[] }) {
  const [editing, setEditing] = useState(false);
  const remove = useRemoveRoute(route.id);
  const names = route.model_ids.map((id) => models.find((model) => model.id === id)?.name);
  return (
    <Row
      icon={RouteIcon}
      title={route.name}
      badges={<Badge>{ORDERS[route.order].label}</Badge>}
      detail={names.join(" → ") || t("All its models were removed")}
      actions={
        <>
          <IconButton
            label={t("Edit {name}", { name: route.name })}
            icon={Pencil}
            onClick={() => setEditing(true)}
          />
          <RemoveButton
            name={route.name}
            consequence={t("Its sessions take the default model at their next prompt.")}
            action={remove}
          />
        </>
      }
    >
      {editing && <RouteDialog route={route} models={models} onClose={() => setEditing(false)} />}
    </Row>
  );
}
