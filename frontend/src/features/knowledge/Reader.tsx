import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { useState } from "react";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/Loaded";
import { Markdown } from "@/ui/Markdown";
import { Notice } from "@/ui/Notice";
import { type Document, documentQuery, placeOf, SECTIONS_A_PAGE, sectionsQuery } from "./api";

interface ReaderProps {
  id: string;
  /** A citation's section, and the start of the version that it was made from. */
  cited?: number;
  version: string;
  onClose(): void;
}

export function Reader({ id, cited, version, onClose }: ReaderProps) {
  const query = useQuery(documentQuery(id));
  return (
    <Dialog
      wide
      title={query.data?.name ?? t("Document")}
      description={t("Its text, as agents read it.")}
      onClose={onClose}
    >
      <Loaded query={query}>
        {(document) =>
          document.version.startsWith(version) ? (
            <Sections document={document} cited={cited} />
          ) : (
            <>
              <Notice tone="warn" className="mb-4">
                {t("It has been replaced since it was cited. This is the new version.")}
              </Notice>
              <Sections document={document} />
            </>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function reveal(section: HTMLElement | null) {
  section?.scrollIntoView({ block: "nearest" });
}

function Sections({ document, cited = -1 }: { document: Document; cited?: number }) {
  const [start, setStart] = useState(cited > 0 ? cited - (cited % SECTIONS_A_PAGE) : 0);
  const query = useQuery(sectionsQuery(document.id, start));
  const turn = (pages: number) => () => setStart(start + pages * SECTIONS_A_PAGE);
  return (
    <Loaded query={query}>
      {({ results, total }) => (
        <>
          <section
            key={results[0]?.place}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
            tabIndex={0}
            aria-label={document.name}
            className="-mx-3 max-h-[62vh] overflow-y-auto"
          >
            {results.map(({ place, label, text }) => (
              <div
                key={place}
                ref={place === cited ? reveal : undefined}
                aria-current={place === cited ? "location" : undefined}
                className={clsx(
                  "border-l-2 px-3 py-2",
                  place === cited ? "border-accent bg-accent/6" : "border-transparent",
                )}
              >
                {document.kind === "markdown" ? (
                  <Markdown text={text} />
                ) : (
                  <>
                    <p className="text-sm font-medium text-muted">{placeOf(label)}</p>
                    <p className="whitespace-pre-wrap wrap-anywhere">{text.trim()}</p>
                  </>
                )}
              </div>
            ))}
          </section>
          {total > SECTIONS_A_PAGE && (
            <div className="mt-4 flex justify-between">
              <Button disabled={start === 0} onClick={turn(-1)}>
                {t("Previous sections")}
              </Button>
              <Button disabled={start + SECTIONS_A_PAGE >= total} onClick={turn(1)}>
                {t("Next sections")}
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
