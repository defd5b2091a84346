import clsx from "clsx";
import type { ReactNode } from "react";
import { CARD } from "@/ui/Page";

interface TableProps {
  label: string;
  /** The headings of the columns of words, and of the columns of figures that follow them. */
  words: string[];
  figures: string[];
  children: ReactNode;
}

export const FIGURE = "text-right tabular-nums";

export function Table({ label, words, figures, children }: TableProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section aria-label={label} tabIndex={0} className={clsx(CARD, "relative overflow-x-auto")}>
      <table className="w-full whitespace-nowrap [&_td]:border-t [&_td,&_th]:px-3 [&_td,&_th]:py-2">
        <thead className="bg-sunken text-sm text-muted">
          <tr>
            {[...words, ...figures].map((name, place) => (
              <th
                key={name}
                className={clsx("font-medium", place < words.length ? "text-left" : FIGURE)}
              >
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}
