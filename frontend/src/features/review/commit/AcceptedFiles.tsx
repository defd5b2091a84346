import { Download } from "lucide-react";
import type { Change } from "@/api/types";
import { t } from "@/i18n";
import { patchAddress } from "../api";
import { Visible } from "../diff/Visible";
import { hunksOf } from "../hunks";
import { LineCounts } from "../LineCounts";
import { Flags } from "../secrets/Flags";

export function AcceptedFiles({ change }: { change: Change }) {
  const waiting = change.files.filter((file) => hunksOf([file], "pending").length > 0);
  const files = change.files
    .map((file) => ({ ...file, hunks: hunksOf([file], "accepted") }))
    .filter(({ hunks }) => hunks.length > 0);
  return (
    <div>
      <ul
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        aria-label={t("Accepted")}
        className="max-h-40 divide-y overflow-y-auto rounded-lg border bg-sunken"
      >
        {files.map((file) => (
          <li key={file.id} className="flex flex-wrap items-center gap-x-3 px-3 py-1.5 text-sm">
            <code className="flex-1 basis-48 wrap-anywhere">
              <Visible>{file.path}</Visible>
            </code>
            <Flags file={file} />
            <span className="text-faint">
              {t("{count, plural, one {# hunk} other {# hunks}}", { count: file.hunks.length })}
            </span>
            <LineCounts hunks={file.hunks} />
          </li>
        ))}
      </ul>
      <div className="mt-1.5 flex items-start gap-3 text-sm">
        <p className="line-clamp-2 min-w-0 flex-1 text-faint wrap-anywhere">
          {waiting.length > 0 &&
            t("{count, plural, one {# hunk stays} other {# hunks stay}} pending, in {paths}", {
              count: hunksOf(waiting, "pending").length,
              paths: waiting.map(({ path }) => path).join(", "),
            })}
        </p>
        <a download href={patchAddress(change.id, true)} className="link flex items-center gap-1">
          <Download aria-hidden className="size-3" />
          {t("Download as a patch")}
        </a>
      </div>
    </div>
  );
}
