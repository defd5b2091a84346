import { Globe } from "lucide-react";
import { useState } from "react";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { CodeBlock } from "@/ui/CodeBlock";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { EmptyState } from "@/ui/EmptyState";
import { Form, TextareaField } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { CARD, Section } from "@/ui/Page";
import { testFetch, useUpdateWeb } from "./api";
import { TrialForm } from "./TrialForm";

export function Domains({ hosts }: { hosts: string[] }) {
  const [editing, setEditing] = useState(false);
  return (
    <Section
      title={t("Domains")}
      description={t("Agents may read pages on these, and on no others.")}
      action={<Button onClick={() => setEditing(true)}>{t("Edit the domains")}</Button>}
    >
      <div className={CARD}>
        {hosts.length === 0 ? (
          <EmptyState icon={Globe} title={t("Agents read no web pages")}>
            {t("List the sites of the documentation that your code relies on.")}
          </EmptyState>
        ) : (
          <>
            <ul className="flex flex-wrap gap-1.5 px-4 py-3">
              {hosts.map((host) => (
                <li key={host} className="rounded bg-hover px-1.5 font-mono text-sm wrap-anywhere">
                  {host}
                </li>
              ))}
            </ul>
            <TrialForm key={hosts.join()} label={t("A URL to try")} test={testFetch}>
              {({ url, characters, preview }) => (
                <>
                  <Notice tone="good">
                    {t("Read {characters, number} characters from {url}", { characters, url })}
                  </Notice>
                  <CodeBlock label={t("What an agent would read")}>{preview}</CodeBlock>
                </>
              )}
            </TrialForm>
          </>
        )}
      </div>
      {editing && <DomainsDialog hosts={hosts} onClose={() => setEditing(false)} />}
    </Section>
  );
}

function DomainsDialog({ hosts, onClose }: { hosts: string[]; onClose(): void }) {
  const update = useUpdateWeb();
  return (
    <Dialog
      title={t("Edit the domains")}
      description={t(
        "An agent can put code in a URL. List only sites whose owners you would trust with it.",
      )}
      onClose={onClose}
    >
      <Form
        error={update.error}
        onSubmit={(values) =>
          update.mutate({ hosts: values.lines("hosts") }, { onSuccess: onClose })
        }
        actions={<DialogActions submit={t("Save")} busy={update.isPending} />}
      >
        <TextareaField
          name="hosts"
          label={t("Domains")}
          hint={t(
            "One a line. *.example.com covers the names beneath it, and example.com:8443 another port.",
          )}
          defaultValue={hosts.join("\n")}
          placeholder={"docs.python.org\ndeveloper.mozilla.org"}
          rows={8}
          spellCheck={false}
          className="font-mono text-sm"
        />
      </Form>
    </Dialog>
  );
}
