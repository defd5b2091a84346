import clsx from "clsx";
import { ChevronRight, Circle, CircleCheck, CircleDot } from "lucide-react";
import type { EventData } from "@/api/types";
import { t } from "@/i18n";

const LOOKS = {
  pending: { Icon: Circle, label: t("To do"), tint: "text-faint" },
  doing: { Icon: CircleDot, label: t("In progress"), tint: "text-accent-ink" },
  done: { Icon: CircleCheck, label: t("Done"), tint: "text-good" },
};

export function Todos({ items }: EventData<"todos">) {
  const done = items.filter(({ status }) => status === "done").length;
  const current = items.find(({ status }) => status === "doing");
  return (
    <details aria-label={t("To-do list")} className="group/todos rounded-lg border bg-sunken">
      <summary className="flex h-8 items-center gap-2 rounded-lg px-2.5 -outline-offset-2">
        <ChevronRight
          aria-hidden
          className="size-3.5 shrink-0 text-faint transition group-open/todos:rotate-90"
        />
        <span className="shrink-0 font-medium tabular-nums">
          {t("{done} of {count} done", { done, count: items.length })}
        </span>
        <span className="truncate text-muted group-open/todos:hidden">{current?.text}</span>
      </summary>
      <ol
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        className="max-h-[30vh] overflow-y-auto px-2.5 pb-2 -outline-offset-2"
      >
        {items.map(({ text, status = "pending" }, place) => {
          const { Icon, label, tint } = LOOKS[status];
          return (
            <li
              // biome-ignore lint/suspicious/noArrayIndexKey: an item is only its place in the list
              key={place}
              className={clsx("flex gap-2 py-0.5", status === "done" && "text-muted")}
            >
              <Icon
                role="img"
                aria-label={label}
                className={clsx("mt-0.75 size-3.5 shrink-0", tint)}
              />
              <span className="min-w-0 wrap-anywhere">{text}</span>
            </li>
          );
        })}
      </ol>
    </details>
  );
}
