import createClient from "openapi-fetch";
import { language } from "@/i18n";
import { parseProblem, unreachable } from "./problem";
import type { paths } from "./schema.generated";

function csrfToken(): string {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
}

/** `fetch` with the CSRF and language headers. It rejects with a `Problem` when no answer comes. */
export async function send(request: Request): Promise<Response> {
  if (request.method !== "GET") request.headers.set("X-CSRFToken", csrfToken());
  request.headers.set("Accept-Language", language);
  try {
    return await fetch(request);
  } catch (error) {
    throw request.signal.aborted ? error : unreachable();
  }
}

export const api = createClient<paths>({ fetch: send });

interface Answer<Data> {
  data?: Data;
  error?: unknown;
  response: Response;
}

/** The body of a successful call. Any other answer is thrown as a `Problem`. */
export async function unwrap<Data>(call: Promise<Answer<Data>>): Promise<Data> {
  const { data, error, response } = await call;
  if (!response.ok) throw parseProblem(response.status, error);
  return data as Data;
}

/** The path parameters of a route that takes one id. */
export function byId(id: string) {
  return { params: { path: { id } } };
}
