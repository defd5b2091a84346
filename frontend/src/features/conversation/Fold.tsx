import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";

interface FoldProps {
  icon: LucideIcon;
  label: string;
  subject?: string;
  status?: ReactNode;
  children: ReactNode;
}

/** One line of the conversation that opens to its detail, which is drawn only then. */
export function Fold({ icon: Icon, label, subject, status, children }: FoldProps) {
  const [open, setOpen] = useState(false);
  return (
    <details className="group" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="-mx-2 flex h-7 items-center gap-2 rounded-md px-2 text-muted hover:bg-hover">
        <Icon aria-hidden className="size-3.5 shrink-0 text-faint" />
        <span className="max-w-2/3 shrink-0 truncate">{label}</span>
        {subject && <code className="truncate text-sm text-ink">{subject}</code>}
        {status}
        <ChevronRight
          aria-hidden
          className="ml-auto size-3.5 shrink-0 text-faint/60 transition [[open]>summary>&]:rotate-90"
        />
      </summary>
      {open && <div className="mt-1 mb-2 ml-5.5 flex flex-col gap-2">{children}</div>}
    </details>
  );
}
