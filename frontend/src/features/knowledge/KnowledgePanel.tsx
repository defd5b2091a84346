import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { BookOpen, Upload } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { useCan } from "@/features/auth/me";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { FilePicker, useFileDrop } from "@/ui/FilePicker";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { List, Section } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { type Document, documentsQuery, excerptsQuery, useUploadDocuments } from "./api";
import { DocumentRow } from "./DocumentRow";
import { Reader } from "./Reader";
import { Results } from "./Results";

const byName = (a: Document, b: Document) => a.name.localeCompare(b.name);

export function KnowledgePanel() {
  const [address, setAddress] = useSearchParams();
  const [typed, setTyped] = useState("");
  const [asked, setAsked] = useState("");
  const documents = useQuery(documentsQuery);
  const found = useQuery(excerptsQuery(asked));
  const upload = useUploadDocuments();
  const canUpload = useCan("work");
  const add = (files: File[]) => {
    setAsked("");
    upload.mutate(files);
  };
  const drop = useFileDrop(canUpload && !upload.isPending ? add : undefined);
  const opened = address.get("document");

  const empty = (
    <EmptyState icon={BookOpen} title={t("No documents yet")}>
      {canUpload
        ? t("Drop Markdown, text or PDF files here, of up to 10 MiB. Each is private until shared.")
        : t("Those that are shared with you appear here.")}
    </EmptyState>
  );
  const action = canUpload && (
    <FilePicker multiple onPick={add}>
      {(open) => (
        <Button icon={Upload} busy={upload.isPending} onClick={open}>
          {t("Upload documents")}
        </Button>
      )}
    </FilePicker>
  );
  return (
    <div
      {...drop.target}
      className={clsx("rounded-lg", drop.over && "outline-2 outline-offset-8 outline-accent")}
    >
      <Section
        title={t("Documents")}
        description={t(
          "Your agents search those that are yours or shared with you, and cite them.",
        )}
        action={action}
      >
        {upload.data?.map((refusal) => (
          <Notice key={refusal} tone="bad">
            {refusal}
          </Notice>
        ))}
        {Boolean(documents.data?.length) && (
          <form
            className="flex gap-2"
            onSubmit={(event) => {
              event.preventDefault();
              if (asked && typed.trim() === asked) found.refetch();
              else setAsked(typed.trim());
            }}
          >
            <SearchBox
              label={t("Search the documents")}
              value={typed}
              busy={found.isFetching}
              onChange={(text) => {
                setTyped(text);
                if (!text) setAsked("");
              }}
            />
            <Button type="submit">{t("Search")}</Button>
          </form>
        )}
        {asked ? (
          <Loaded query={found}>{(excerpts) => <Results {...excerpts} />}</Loaded>
        ) : (
          <Loaded query={documents}>
            {(all) => (
              <List empty={empty}>
                {[...all].sort(byName).map((document) => (
                  <DocumentRow key={document.id} document={document} />
                ))}
              </List>
            )}
          </Loaded>
        )}
      </Section>
      {opened && (
        <Reader
          key={address.toString()}
          id={opened}
          cited={address.has("section") ? Number(address.get("section")) : undefined}
          version={address.get("version") ?? ""}
          onClose={() => setAddress({ tab: "knowledge" })}
        />
      )}
    </div>
  );
}
