import { Search } from "lucide-react";
import { useState } from "react";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { EmptyState } from "@/ui/EmptyState";
import { Form, type FormValues, TextField } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { CARD, Section } from "@/ui/Page";
import { testSearch, useUpdateWeb, type WebAccess } from "./api";
import { TrialForm } from "./TrialForm";

export function SearchService({ access }: { access: WebAccess }) {
  const [editing, setEditing] = useState(false);
  return (
    <Section
      title={t("Web search")}
      description={t("Queries go to your SearXNG, which passes them on to its engines.")}
      action={<Button onClick={() => setEditing(true)}>{t("Set up search")}</Button>}
    >
      <div className={CARD}>
        {access.search_url ? (
          <>
            <div className="px-4 py-3">
              <p className="font-medium wrap-anywhere">{access.search_url}</p>
              <p className="text-sm text-faint">
                {access.unlisted_results
                  ? t("Results from any domain are shown.")
                  : t("Only results from the listed domains are shown.")}
              </p>
            </div>
            <TrialForm key={JSON.stringify(access)} label={t("A query to try")} test={testSearch}>
              {({ results, unlisted, failed_engines }) => (
                <Notice
                  tone={results > 0 && failed_engines.length === 0 ? "good" : "warn"}
                  title={t("Results: {results}. Left out for their domains: {unlisted}.", {
                    results,
                    unlisted,
                  })}
                >
                  {failed_engines.length > 0 &&
                    t("Engines that failed: {engines}", { engines: failed_engines.join("; ") })}
                </Notice>
              )}
            </TrialForm>
          </>
        ) : (
          <EmptyState icon={Search} title={t("Agents do not search the web")}>
            {t("Give the address of a SearXNG that has its JSON format turned on.")}
          </EmptyState>
        )}
      </div>
      {editing && <SearchDialog access={access} onClose={() => setEditing(false)} />}
    </Section>
  );
}

function SearchDialog({ access, onClose }: { access: WebAccess; onClose(): void }) {
  const update = useUpdateWeb();
  const save = (values: FormValues) =>
    update.mutate(
      {
        search_url: values.text("search_url") || null,
        search_key: values.text("search_key") || undefined,
        unlisted_results: values.text("unlisted_results") !== "",
      },
      { onSuccess: onClose },
    );
  return (
    <Dialog
      title={t("Set up search")}
      description={t("An agent can put code in a query, and the engines will see it.")}
      onClose={onClose}
    >
      <Form
        error={update.error}
        onSubmit={save}
        actions={<DialogActions submit={t("Save")} busy={update.isPending} />}
      >
        <TextField
          name="search_url"
          type="url"
          label={t("URL")}
          hint={t("Left empty, search is off.")}
          defaultValue={access.search_url ?? ""}
          placeholder="https://search.example.com"
        />
        <TextField
          name="search_key"
          type="password"
          autoComplete="new-password"
          label={t("Access key")}
          hint={
            access.has_search_key
              ? t("One is stored. It stays unless you give another or change the URL.")
              : t("Only if a proxy in front of it asks for one: a token, or USER:PASSWORD.")
          }
        />
        <Checkbox name="unlisted_results" defaultChecked={access.unlisted_results}>
          {t("Also show results from domains that agents may not read")}
        </Checkbox>
      </Form>
    </Dialog>
  );
}
