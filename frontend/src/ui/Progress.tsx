import clsx from "clsx";

interface ProgressProps {
  label: string;
  done: number;
  total: number;
  className?: string;
}

export function Progress({ label, done, total, className }: ProgressProps) {
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={done}
      aria-valuemax={total}
      className={clsx("h-1 overflow-hidden rounded-full bg-hover", className)}
    >
      <div className="h-full bg-accent" style={{ width: `${(100 * done) / (total || 1)}%` }} />
    </div>
  );
}
