import { Plus, X } from "lucide-react";
import type { Model } from "@/api/types";
import { EFFORTS } from "@/features/routing/Pickers";
import { t } from "@/i18n";
import { Button, IconButton } from "@/ui/Button";
import { Disclosure } from "@/ui/Disclosure";
import { FieldRow, Input, SelectField, TextareaField, TextField } from "@/ui/Form";
import { type Draft, type Editing, type Secret, secret } from "./draft";

const RATINGS = [t("1, the weakest"), "2", "3", "4", t("5, the strongest")];

export function AdvancedFields({ draft, edit, saved }: Editing & { saved?: Model }) {
  const text = (name: "proxy" | "proxy_login" | "ca_certificate" | "quirks") => ({
    name,
    value: draft[name] ?? "",
    onChange: (event: { target: { value: string } }) => edit({ [name]: event.target.value }),
  });
  const loginKept = saved?.has_proxy_login && draft.proxy_login === undefined;
  return (
    <>
      <Disclosure summary={t("Headers, proxy and certificate")}>
        <Headers draft={draft} edit={edit} />
        <FieldRow>
          <TextField
            {...text("proxy")}
            label={t("Proxy")}
            placeholder="http://proxy.example.com:3128"
          />
          <div className="flex min-w-0 flex-1 items-start gap-1.5">
            <TextField
              {...text("proxy_login")}
              label={t("Proxy login")}
              type="password"
              autoComplete="new-password"
              placeholder={loginKept ? "••••••••" : t("user:password")}
            />
            {loginKept && (
              <IconButton
                className="mt-6.5"
                label={t("Remove the proxy login")}
                icon={X}
                onClick={() => edit({ proxy_login: "" })}
              />
            )}
          </div>
        </FieldRow>
        <TextareaField
          {...text("ca_certificate")}
          label={t("Private certificate authority")}
          hint={t("In PEM. Trusted for this model only, beside the usual authorities.")}
          placeholder="-----BEGIN CERTIFICATE-----"
          spellCheck={false}
          className="font-mono text-sm"
        />
      </Disclosure>
      <Disclosure summary={t("Reasoning, rating and quirks")}>
        {draft.api !== "openai-embeddings" && <Abilities draft={draft} edit={edit} />}
        <TextareaField
          {...text("quirks")}
          label={t("Quirks")}
          hint={t("As JSON, where this endpoint differs from its preset. The manual lists them.")}
          placeholder='{"output_cap_field": "max_completion_tokens"}'
          spellCheck={false}
          className="font-mono text-sm"
        />
      </Disclosure>
    </>
  );
}

function Abilities({ draft, edit }: Editing) {
  return (
    <FieldRow>
      <SelectField
        name="reasoning_effort"
        label={t("Reasoning effort")}
        hint={t("Unless a session chooses its own.")}
        value={draft.reasoning_effort ?? "auto"}
        onChange={({ target: { value } }) =>
          edit({ reasoning_effort: value === "auto" ? null : (value as Draft["reasoning_effort"]) })
        }
      >
        {EFFORTS.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </SelectField>
      <SelectField
        name="rating"
        label={t("Capability")}
        hint={t("Your own rating, by which a route can be ordered.")}
        value={draft.rating}
        onChange={(event) => edit({ rating: Number(event.target.value) })}
      >
        {RATINGS.map((label, at) => (
          <option key={label} value={at + 1}>
            {label}
          </option>
        ))}
      </SelectField>
    </FieldRow>
  );
}

function Headers({ draft: { headers }, edit }: Editing) {
  const change = (header: Secret, changes: Partial<Secret>) =>
    edit({ headers: headers.map((each) => (each === header ? { ...each, ...changes } : each)) });
  return (
    <div className="flex flex-col gap-1.5">
      {headers.map((header, at) => (
        <div key={header.row} className="flex items-center gap-1.5">
          <Input
            aria-label={t("Name of header {number}", { number: at + 1 })}
            placeholder="X-Team"
            value={header.name}
            onChange={(event) => change(header, { name: event.target.value })}
          />
          <Input
            type="password"
            autoComplete="new-password"
            aria-label={t("Value of header {number}", { number: at + 1 })}
            placeholder={header.stored === header.name ? "••••••••" : t("Its value, kept secret")}
            value={header.value}
            onChange={(event) => change(header, { value: event.target.value })}
          />
          <IconButton
            label={t("Remove header {number}", { number: at + 1 })}
            icon={X}
            onClick={() => edit({ headers: headers.filter((each) => each !== header) })}
          />
        </div>
      ))}
      <Button
        size="sm"
        icon={Plus}
        className="self-start"
        onClick={() => edit({ headers: [...headers, secret()] })}
      >
        {t("Add a header")}
      </Button>
    </div>
  );
}
