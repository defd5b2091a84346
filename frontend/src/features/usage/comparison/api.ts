import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { paths } from "@/api/schema.generated";
import type { Schemas } from "@/api/types";

export type Comparison = Schemas["Comparison"];
export type Column = Schemas["CsvColumn"];
export type Reading = NonNullable<paths["/api/usage/comparison"]["post"]["parameters"]["query"]>;

/** A file, told apart from one of the same name that was chosen before. */
export interface Upload {
  id: number;
  file: File;
}

/** The bytes go as they are: the server decodes them. */
function asBody({ file }: Upload) {
  return { body: "", bodySerializer: () => file, headers: { "Content-Type": "text/csv" } };
}

/** Comparing is recorded, so it is never done again unasked. */
const ONCE = { staleTime: Number.POSITIVE_INFINITY, retry: false, gcTime: 0 };
const UNPROMPTED = { refetchOnWindowFocus: false, refetchOnReconnect: false };

export const columnsQuery = (upload: Upload, encoding: Reading["encoding"]) =>
  queryOptions({
    queryKey: ["csv-columns", upload.id, encoding],
    queryFn: async () => {
      const request = { params: { query: { encoding } }, ...asBody(upload) };
      return (await unwrap(api.POST("/api/usage/comparison/columns", request))).columns;
    },
    ...ONCE,
    ...UNPROMPTED,
  });

export const comparisonQuery = (upload: Upload, query: Reading) =>
  queryOptions({
    queryKey: ["comparison", upload.id, query],
    queryFn: () =>
      unwrap(api.POST("/api/usage/comparison", { params: { query }, ...asBody(upload) })),
    ...ONCE,
    ...UNPROMPTED,
  });
