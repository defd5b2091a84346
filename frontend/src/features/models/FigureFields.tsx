import { converses } from "@/features/routing/api";
import { t } from "@/i18n";
import { Disclosure } from "@/ui/Disclosure";
import { FieldRow, TextField } from "@/ui/Form";
import type { Facts } from "./api";
import { type Editing, type Figure, type Figures, PRICES, readTokens } from "./draft";
import { describeFigures } from "./figures";

const LABELS = {
  input: t("Input price"),
  output: t("Output price"),
  cache_read: t("Cache read price"),
  cache_write: t("Cache write price"),
};

export function FigureFields(props: Editing & { figures: Figures; facts?: Facts }) {
  const { draft, edit, figures, facts } = props;
  const set = (name: Figure, value: string) =>
    edit({ figures: { ...draft.figures, [name]: value } });
  const tokens = (name: Figure) => ({
    name,
    value: figures[name],
    onChange: (event: { target: HTMLInputElement }) => set(name, event.target.value),
  });
  const chats = converses(draft);
  const known = describeFigures({
    api: draft.api,
    context_window: readTokens(figures.context_window),
    prices: figures.input && figures.output ? figures : null,
  });
  const listed = facts?.prices?.input === figures.input && facts.prices.output === figures.output;

  return (
    <Disclosure
      summary={draft.model ? t("Limits and prices: {known}", { known }) : t("Limits and prices")}
    >
      {chats && (
        <FieldRow>
          <TextField
            {...tokens("context_window")}
            label={t("Context window, in tokens")}
            hint={t("Such as 128K. A long session is compacted before it fills.")}
          />
          <TextField
            {...tokens("max_output_tokens")}
            label={t("Longest reply, in tokens")}
            hint={t("Left empty, 8,192 under a budget.")}
          />
        </FieldRow>
      )}
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
        {PRICES.filter((kind) => chats || kind === "input").map((kind) => (
          <TextField
            key={kind}
            name={`prices.${kind}`}
            label={LABELS[kind]}
            inputMode="decimal"
            placeholder={kind.startsWith("cache") ? figures.input : undefined}
            value={figures[kind]}
            onChange={(event) => set(kind, event.target.value.trim().replace(/^\$\s*/, ""))}
          />
        ))}
      </div>
      <p className="-mt-2 text-sm text-faint">
        {t("US dollars per million tokens.")}{" "}
        {listed
          ? provenance(facts)
          : t("Enter 0 for a free model. Without prices, runs show tokens but no cost.")}
      </p>
    </Disclosure>
  );
}

function provenance({ prices_from, dearer_above, cheaper_off_peak }: Facts): string {
  return [
    prices_from === "endpoint"
      ? t("These are the endpoint's own.")
      : t("These are the vendor's list prices. Check them against your contract."),
    dearer_above &&
      t("A prompt over {tokens, number} tokens costs more.", { tokens: dearer_above }),
    cheaper_off_peak && t("It costs less off peak."),
  ]
    .filter(Boolean)
    .join(" ");
}
