import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import {
  type ComponentProps,
  createContext,
  type ReactNode,
  use,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { fieldErrors } from "@/api/problem";
import { ErrorNotice } from "./Notice";

const FieldErrors = createContext(new Map<string, string>());

export interface FormValues {
  /** With the space around it removed. */
  text(name: string): string;
  /** Exactly as typed, for a password or a key. */
  raw(name: string): string;
  list(name: string): string[];
  /** Those that are not blank, each trimmed. */
  lines(name: string): string[];
}

function valuesOf(form: HTMLFormElement): FormValues {
  const data = new FormData(form);
  const raw = (name: string) => String(data.get(name) ?? "");
  return {
    raw,
    text: (name) => raw(name).trim(),
    list: (name) => data.getAll(name).map(String),
    lines: (name) =>
      raw(name)
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
  };
}

interface FormProps {
  error: Error | null;
  onSubmit(values: FormValues): void;
  onChange?(values: FormValues): void;
  actions: ReactNode;
  children?: ReactNode;
}

const MARKED = "[name][aria-invalid=true]";

/** The server calls a field by its name in the API, and the reader knows it by its label. */
function withLabel(message: string, { name, labels }: HTMLInputElement): string {
  const mention = new RegExp(`(?<![\\w.])${name.replace(/\W/g, "\\$&")}: `);
  return message.replace(mention, () => `${labels?.[0]?.textContent ?? name}: `);
}

/** The browser holds the values, so a refusal keeps what was typed and marks the bad fields. */
export function Form({ error, onSubmit, onChange, actions, children }: FormProps) {
  const form = useRef<HTMLFormElement>(null);
  const [worded, setWorded] = useState<Error | null>(null);
  useLayoutEffect(() => {
    const marked = [...(form.current?.querySelectorAll<HTMLInputElement>(MARKED) ?? [])];
    for (const field of marked) field.closest("details")?.setAttribute("open", "");
    setWorded(error && new Error(marked.reduce(withLabel, error.message)));
  }, [error]);
  return (
    <form
      ref={form}
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        // React bubbles through portals, and a dialog's form may sit inside another form.
        event.stopPropagation();
        onSubmit(valuesOf(event.currentTarget));
      }}
      onChange={onChange && ((event) => onChange(valuesOf(event.currentTarget)))}
    >
      <FieldErrors value={fieldErrors(error)}>{children}</FieldErrors>
      <ErrorNotice error={error && worded} />
      <div className="flex flex-wrap justify-end gap-2">{actions}</div>
    </form>
  );
}

const CONTROL = clsx(
  "w-full rounded-md border border-line-strong bg-surface px-2.5 outline-none transition",
  "focus:border-accent focus:ring-2 focus:ring-accent/20 aria-invalid:border-bad",
  "disabled:opacity-60",
);

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return (
    <input
      autoComplete="off"
      spellCheck={false}
      className={clsx(CONTROL, "h-8", className)}
      {...rest}
    />
  );
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">) {
  return <textarea className={clsx(CONTROL, "block py-1.5", className)} {...rest} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">) {
  return (
    <span className={clsx("relative block", className)}>
      <select className={clsx(CONTROL, "h-8 appearance-none truncate pr-7")} {...rest} />
      <ChevronDown
        aria-hidden
        className="pointer-events-none absolute inset-y-0 right-2 my-auto size-3.5 text-faint"
      />
    </span>
  );
}

interface Labelled {
  name: string;
  label: string;
  hint?: ReactNode;
}

function labelled<Props extends object>(Control: (props: Props) => ReactNode) {
  return function Field({ label, hint, ...rest }: Labelled & Props) {
    const id = useId();
    // The server names an entry of a list as `field.2`.
    const error = [...use(FieldErrors)].find(
      ([name]) => name.replace(/\.\d+$/, "") === rest.name,
    )?.[1];
    const note = error ?? hint;
    return (
      <div className="flex min-w-0 flex-1 flex-col gap-1.5">
        <label htmlFor={id} className="text-sm font-medium">
          {label}
        </label>
        <Control
          id={id}
          aria-invalid={error !== undefined}
          aria-describedby={note ? `${id}-note` : undefined}
          {...(rest as Props)}
        />
        {note && (
          <p id={`${id}-note`} className={clsx("text-sm", error ? "text-bad" : "text-faint")}>
            {note}
          </p>
        )}
      </div>
    );
  };
}

export const TextField = labelled(Input);
export const TextareaField = labelled(Textarea);
export const SelectField = labelled(Select);

export function FieldRow({ children }: { children: ReactNode }) {
  return <div className="flex flex-col gap-4 sm:flex-row">{children}</div>;
}
