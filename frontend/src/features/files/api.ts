import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { hasStatus } from "@/api/problem";
import type { Schemas } from "@/api/types";

export type FileContent = Schemas["FileContent"];

export const FILES = ["files"];

/** Git's id for no file. */
export const NO_BLOB = "0".repeat(40);

const of = <Query>(id: string, query: Query) => ({ params: { path: { id }, query } });
const pathsIn = (page: { results: { path: string }[] }) => page.results.map(({ path }) => path);

export const folderQuery = (changeId: string, path: string) =>
  queryOptions({
    queryKey: [...FILES, changeId, "folder", path],
    queryFn: () => unwrap(api.GET("/api/changes/{id}/tree", of(changeId, { path }))),
    select: (page) => page.results,
  });

/** A file that does not exist reads as an empty one, which a save creates. */
export async function readFile(changeId: string, path: string): Promise<FileContent> {
  try {
    return await unwrap(api.GET("/api/changes/{id}/file", of(changeId, { path })));
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    return { path, size: 0, kind: "text", content: "", editable: true, blob: NO_BLOB };
  }
}

export const fileQuery = (changeId: string, path: string) =>
  queryOptions({
    queryKey: [...FILES, changeId, "file", path],
    queryFn: () => readFile(changeId, path),
  });

export const changePathsQuery = (changeId: string, q: string) =>
  queryOptions({
    queryKey: [...FILES, changeId, "paths", q],
    queryFn: () => unwrap(api.GET("/api/changes/{id}/paths", of(changeId, { q }))).then(pathsIn),
  });

export const repoPathsQuery = (repoId: string, ref: string, q: string) =>
  queryOptions({
    queryKey: ["paths", repoId, ref, q],
    queryFn: () => unwrap(api.GET("/api/repos/{id}/paths", of(repoId, { ref, q }))).then(pathsIn),
  });

export function saveFile(
  id: string,
  body: { path: string; content: string; expected_blob: string },
) {
  return unwrap(api.PUT("/api/changes/{id}/files", { params: { path: { id } }, body }));
}
