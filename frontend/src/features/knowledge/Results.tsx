import { SearchX } from "lucide-react";
import { Link } from "react-router";
import { t, translateProblem } from "@/i18n";
import { EmptyState } from "@/ui/EmptyState";
import { Notice } from "@/ui/Notice";
import { List } from "@/ui/Page";
import { type Excerpts, placeOf } from "./api";

export function Results({ results, documents, indexed, embedded, problem }: Excerpts) {
  const empty = (
    <EmptyState icon={SearchX} title={t("No document has those words")}>
      {t("Only those that are yours or shared with you are searched.")}
    </EmptyState>
  );
  return (
    <>
      {indexed < documents && (
        <Notice>
          {t("{indexed} of {documents} documents are indexed so far. Search again shortly.", {
            indexed,
            documents,
          })}
        </Notice>
      )}
      {problem ? (
        <Notice tone="warn" title={t("Search by meaning is held up, so keywords count for more.")}>
          {translateProblem(problem)}
        </Notice>
      ) : (
        embedded !== null &&
        embedded < indexed && (
          <Notice>{t("Some documents can be found only by their keywords so far.")}</Notice>
        )
      )}
      <List empty={empty}>
        {results.map(({ name, label, text, link }, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two pieces of a section share a link
          <li key={place}>
            <Link to={link} className="block px-4 py-3 -outline-offset-2 hover:bg-hover">
              <span className="flex flex-wrap items-baseline gap-x-2 wrap-anywhere">
                <span className="font-medium">{name}</span>
                <span className="text-sm text-faint">{placeOf(label)}</span>
              </span>
              <span className="mt-0.5 line-clamp-3 text-muted wrap-anywhere">
                {text.replace(/^#{1,6} .*/gm, "").trim() || text}
              </span>
            </Link>
          </li>
        ))}
      </List>
    </>
  );
}
