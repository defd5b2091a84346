import type { EventData, Usage } from "@/api/types";
import { TOKEN_NAMES, TOKENS } from "@/features/usage/tokens";
import { language } from "@/i18n";
import { dollars } from "@/ui/format";

export interface Spend {
  usage: Usage;
  /** In dollars, for display only. Null while no call has had a price. */
  cost: number | null;
  /** Some of it was not reported by the endpoint. */
  estimated?: boolean;
}

export const NO_SPEND: Spend = {
  usage: { input_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, output_tokens: 0 },
  cost: null,
};

/** With a `sign` of -1, it takes away. */
export function addSpend(spend: Spend, more: Spend | EventData<"turn_end">, sign = 1): Spend {
  const sum = (field: keyof Usage) => spend.usage[field] + sign * (more.usage[field] ?? 0);
  return {
    usage: {
      input_tokens: sum("input_tokens"),
      cache_read_tokens: sum("cache_read_tokens"),
      cache_write_tokens: sum("cache_write_tokens"),
      output_tokens: sum("output_tokens"),
    },
    cost: more.cost === null ? spend.cost : (spend.cost ?? 0) + sign * Number(more.cost),
    estimated: spend.estimated || ("estimated" in more && more.estimated),
  };
}

/** A run's whole bill, and the part of it that its turns did not show. */
export function settle(turns: Spend, end: EventData<"session_end">) {
  const whole = { ...addSpend(NO_SPEND, end), estimated: end.estimated_calls > 0 };
  if (tokensOf(whole) === 0) whole.cost = null;
  return { whole, rest: addSpend(whole, turns, -1) };
}

export function costOf({ cost, estimated }: Spend): string {
  return cost === null ? "" : `${estimated ? "≈ " : ""}${dollars(cost)}`;
}

export function tokensOf({ usage }: Spend): number {
  return Object.values(usage).reduce((sum, tokens) => sum + tokens, 0);
}

/** One line for each kind of token. */
export function tokenParts({ usage }: Spend): string {
  return TOKENS.map((kind) => `${TOKEN_NAMES[kind]}: ${usage[kind].toLocaleString(language)}`).join(
    "\n",
  );
}
