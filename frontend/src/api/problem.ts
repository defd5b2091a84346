import { t, translateProblem } from "@/i18n";

/** A request that failed, in words that can be shown. `status` is 0 when no answer came. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly extra: ProblemExtra = {},
  ) {
    super(detail);
  }
}

interface ProblemExtra {
  errors?: Map<string, string>;
  paths?: string[];
  first_bad_seq?: number;
  tenant?: string;
}

interface ServerProblem {
  code: string;
  detail: string;
  limit?: number;
  errors?: Record<string, string[]>;
  error_codes?: Record<string, string[]>;
}

/** Reads the API's problem+json, allauth's list of errors, or whatever a proxy answered. */
export function parseProblem(status: number, body: unknown): Problem {
  const fields: Record<string, unknown> = typeof body === "object" ? { ...body } : {};
  if (status === 401) {
    const advice = t("Your login had expired, so nothing was done. Try again once you are in.");
    return new Problem(status, "not_authenticated", advice);
  }
  if (typeof fields.detail === "string") {
    const { code, detail, limit, errors, error_codes } = body as ServerProblem;
    const worded = Object.entries(errors ?? {}).map(([name, messages]): [string, string] => [
      name,
      messages
        .map((message, at) =>
          translateProblem({ code: error_codes?.[name]?.[at] ?? "", detail: message }, limit),
        )
        .join(" "),
    ]);
    const cause =
      code === "invalid_input" && errors ? worded.map((each) => each.join(": ")).join(" ") : detail;
    const extra = { ...fields, errors: new Map(worded) };
    return new Problem(status, code, translateProblem({ code, detail: cause }, limit), extra);
  }
  if (Array.isArray(fields.errors)) {
    const messages = fields.errors.map(({ code, message }) =>
      translateProblem({ code, detail: message }),
    );
    return new Problem(status, "invalid", messages.join(" "));
  }
  return new Problem(status, "unexpected", adviceFor(status));
}

function adviceFor(status: number): string {
  if (status === 403) return t("The server refused this. Reload the page and try again.");
  if (status === 413) return t("This is too large for the server. Make it smaller and try again.");
  if (status === 429) return t("Too many attempts. Wait a minute and try again.");
  return t(
    "The server answered {status}. Try again; if it goes on, the server's log has the cause.",
    { status },
  );
}

export function unreachable(): Problem {
  return new Problem(
    0,
    "unreachable",
    t("The server cannot be reached. Check your connection and try again."),
  );
}

export function hasCode(error: unknown, ...codes: string[]): error is Problem {
  return error instanceof Problem && codes.includes(error.code);
}

export function hasStatus(error: unknown, status: number): error is Problem {
  return error instanceof Problem && error.status === status;
}

/** What the server said about each field of a request. Nested fields read `prices.input`. */
export function fieldErrors(error: unknown): Map<string, string> {
  return (error instanceof Problem && error.extra.errors) || new Map();
}
