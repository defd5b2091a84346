import { Command } from "cmdk";
import { List, X } from "lucide-react";
import { useRef, useState } from "react";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { FieldRow, TextField } from "@/ui/Form";
import { ErrorNotice } from "@/ui/Notice";
import type { Facts, useOffer } from "./api";
import type { Editing } from "./draft";
import { describeFigures } from "./figures";

const MOST_SHOWN = 100;

interface ModelChoiceProps extends Editing {
  offer: ReturnType<typeof useOffer>;
  onList(): void;
}

/** The list is fetched only on request, so a key goes to no address that is still being typed. */
export function ModelChoice({ draft, edit, offer, onList }: ModelChoiceProps) {
  const [wanted, setWanted] = useState(false);
  const field = useRef<HTMLInputElement>(null);
  const open = wanted && offer.isSuccess;

  function toggle() {
    setWanted(!open);
    if (!open) onList();
  }

  function choose(model: string) {
    edit({ model });
    setWanted(false);
    field.current?.focus();
  }

  return (
    <>
      <FieldRow>
        <div className="flex min-w-0 flex-1 items-start gap-1.5">
          <TextField
            ref={field}
            name="model"
            label={t("Model ID")}
            placeholder={t("Choose one, or type its name")}
            maxLength={200}
            value={draft.model}
            onChange={(event) => edit({ model: event.target.value })}
            required
          />
          <Button
            className="mt-6"
            icon={open ? X : List}
            aria-expanded={open}
            busy={offer.isPending}
            disabled={!draft.base_url.trim()}
            onClick={toggle}
          >
            {open ? t("Hide the list") : t("List models")}
          </Button>
        </div>
        <div className="flex sm:w-52">
          <TextField
            name="name"
            label={t("Display name")}
            placeholder={draft.model || t("Optional")}
            value={draft.name}
            onChange={(event) => edit({ name: event.target.value })}
          />
        </div>
      </FieldRow>
      <ErrorNotice error={offer.error} />
      {open && <Offered models={offer.data.results} onChoose={choose} />}
    </>
  );
}

function Offered({ models, onChoose }: { models: Facts[]; onChoose(id: string): void }) {
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  const found = models.filter(({ id }) => words.every((word) => id.toLowerCase().includes(word)));
  const label = t("Search {count, plural, one {# model} other {# models}}", {
    count: models.length,
  });
  return (
    <Command label={label} shouldFilter={false} className="rounded-lg border bg-surface">
      <Command.Input
        autoFocus
        value={search}
        onValueChange={setSearch}
        placeholder={label}
        className="h-9 w-full border-b px-3 outline-none"
      />
      <Command.List label={t("Models")} className="max-h-56 overflow-y-auto p-1">
        {found.slice(0, MOST_SHOWN).map((model) => (
          <Command.Item
            key={model.id}
            value={model.id}
            onSelect={() => onChoose(model.id)}
            className="flex min-h-8 cursor-default flex-wrap items-center gap-x-3 rounded px-2 data-[selected=true]:bg-hover"
          >
            <span className="min-w-0 grow wrap-anywhere">{model.id}</span>
            <span className="text-sm text-muted">{describeFigures(model)}</span>
          </Command.Item>
        ))}
      </Command.List>
      {(found.length === 0 || found.length > MOST_SHOWN) && (
        <p role="status" className="px-3 pt-1 pb-2.5 text-sm text-faint">
          {found.length
            ? t("Type to find the other {count, number}.", { count: found.length - MOST_SHOWN })
            : t("None is listed. You can still type a model's name above.")}
        </p>
      )}
    </Command>
  );
}
