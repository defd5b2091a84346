import { expect, it } from "vitest";
import type { Model } from "@/api/types";
import type { Route } from "./api";
import { optionsFor, preselect } from "./options";

const model = (id: string, more = {}) => ({ id, name: id, api: "anthropic", ...more }) as Model;
const models = [
  model("cloud", { is_default: true }),
  model("rack"),
  model("vectors", { api: "openai-embeddings" }),
  model("tour", { scripted: true, tour: { repo_id: "sample" } }),
];
const routes = [
  { id: "both", name: "both", model_ids: ["cloud", "rack"] },
  { id: "outside", name: "outside", model_ids: ["cloud"] },
] as Route[];

it("offers only what can hold a conversation about the repository", () => {
  const ids = (repo: string) => optionsFor(repo, models, [], null).map(({ id }) => id);
  expect(ids("other")).toEqual(["cloud", "rack"]);
  expect(ids("sample")).toEqual(["cloud", "rack", "tour"]);
});

it("bars what the repository does not allow, and never preselects it", () => {
  const options = optionsFor("repo", models, routes, ["rack"]);
  expect(options.filter(({ barred }) => barred).map(({ id }) => id)).toEqual(["cloud", "outside"]);
  expect(options.find(({ id }) => id === "both")?.line).toEqual(["rack"]);
  expect(preselect(options, "cloud")?.id).toBe("rack");
  expect(preselect(options, "both")?.fields).toEqual({ route_id: "both" });
});
