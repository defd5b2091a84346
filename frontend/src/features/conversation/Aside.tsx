import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

/** One line of the conversation that neither the member nor the agent said. */
export function Aside(props: { icon: LucideIcon; tint?: string; children: ReactNode }) {
  return (
    <p className="flex gap-2 py-1 text-muted">
      <props.icon
        aria-hidden
        className={clsx("mt-0.75 size-3.5 shrink-0", props.tint ?? "text-faint")}
      />
      <span className="min-w-0 wrap-anywhere">{props.children}</span>
    </p>
  );
}
