import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface HeadedProps {
  title: string;
  description?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

export function DocumentTitle({ children }: { children: string }) {
  return <title>{`${children} · Countersign`}</title>;
}

export function Page({ wide, ...props }: HeadedProps & { wide?: boolean }) {
  return (
    <div className="flex-1 overflow-y-auto px-4 py-6 md:[scrollbar-gutter:stable] md:px-8 md:py-10">
      <DocumentTitle>{props.title}</DocumentTitle>
      <div className={clsx("mx-auto flex flex-col gap-6", wide ? "max-w-6xl" : "max-w-3xl")}>
        <header className="flex flex-wrap items-start gap-x-6 gap-y-3">
          <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
            <h1 className="text-xl font-semibold tracking-tight">{props.title}</h1>
            {props.description && <p className="mt-1 text-muted">{props.description}</p>}
          </div>
          {props.action}
        </header>
        {props.children}
      </div>
    </div>
  );
}

export function Section({ title, description, action, children }: HeadedProps) {
  return (
    <section aria-label={title} className="mt-2 flex flex-col gap-3">
      <header className="flex flex-wrap items-end gap-x-6 gap-y-2">
        <div className="min-w-0 flex-1 basis-64">
          <h2 className="text-md font-semibold">{title}</h2>
          {description && <p className="text-muted">{description}</p>}
        </div>
        {action}
      </header>
      {children}
    </section>
  );
}

export const CARD = "rounded-lg border bg-surface shadow-card";

/** A bordered list of rows, or `empty` when there are none. */
export function List({ empty, children }: { empty: ReactNode; children: ReactNode[] }) {
  if (children.length === 0) return <div className={CARD}>{empty}</div>;
  return <ul className={clsx(CARD, "divide-y overflow-hidden")}>{children}</ul>;
}

interface RowProps {
  icon: LucideIcon;
  title: ReactNode;
  badges?: ReactNode;
  detail?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Row({ icon: Icon, title, badges, detail, actions, children }: RowProps) {
  return (
    <li className="flex flex-col gap-2.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <Icon aria-hidden className="size-4 shrink-0 text-faint" />
        <div className="min-w-0 flex-1 basis-40">
          <div className="flex items-center gap-x-2 gap-y-0.5 max-sm:flex-wrap">
            <span className="truncate font-medium">{title}</span>
            {badges}
          </div>
          {detail && (
            <p className="text-sm text-faint max-sm:wrap-anywhere sm:truncate">{detail}</p>
          )}
        </div>
        <div className="ml-auto flex items-center gap-1.5">{actions}</div>
      </div>
      {children}
    </li>
  );
}
