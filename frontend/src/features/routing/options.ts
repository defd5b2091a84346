import { useQuery } from "@tanstack/react-query";
import type { Model } from "@/api/types";
import { modelsQuery } from "@/features/models/api";
import { allowedQuery, converses, type Route, routesQuery } from "./api";

/** A model or a route that a session could use. */
export interface Option {
  id: string;
  name: string;
  /** What to send to choose it. */
  fields: { model_id: string } | { route_id: string };
  model?: Model;
  /** A route's models that the repository's code may go to. */
  line?: string[];
  barred: boolean;
}

export function optionsFor(
  repoId: string,
  models: Model[],
  routes: Route[],
  allowed: string[] | null,
): Option[] {
  const may = (model: Model) => model.scripted || (allowed?.includes(model.id) ?? true);
  // A scripted model's replies only fit the repository of its tour.
  const fitting = models.filter(
    (model) => converses(model) && (!model.scripted || model.tour?.repo_id === repoId),
  );
  return [
    ...fitting.map((model) => {
      const { id, name } = model;
      return { id, name, fields: { model_id: id }, model, barred: !may(model) };
    }),
    ...routes.map(({ id, name, model_ids }) => {
      const line = model_ids.flatMap((each) => fitting.filter((m) => m.id === each && may(m)));
      const names = line.map((model) => model.name);
      return { id, name, fields: { route_id: id }, line: names, barred: line.length === 0 };
    }),
  ];
}

/** The one last used, or else the default, or else any that the repository allows. */
export function preselect(options: Option[], lastId: string): Option | undefined {
  const open = options.filter(({ barred }) => !barred);
  const real = open.filter(({ model }) => !model?.scripted);
  return (
    open.find(({ id }) => id === lastId) ?? real.find(({ model }) => model?.is_default) ?? real[0]
  );
}

export function useOptions(repoId: string | undefined): Option[] {
  const { data: models = [] } = useQuery(modelsQuery);
  const { data: routes = [] } = useQuery(routesQuery);
  const { data: allowed = null } = useQuery({ ...allowedQuery(repoId ?? ""), enabled: !!repoId });
  return optionsFor(repoId ?? "", models, routes, allowed);
}
