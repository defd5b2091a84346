import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { useFileDrop } from "./FilePicker";
import { submitOnEnter } from "./keys";

interface PromptBoxProps {
  label: string;
  placeholder: string;
  value: string;
  tall?: boolean;
  /** False while a message is on its way, or there is nowhere to send one. */
  ready: boolean;
  onChange(value: string): void;
  onSend(text: string): void;
  options: ReactNode;
  actions: ReactNode;
  /** More for the textarea. A key whose default it prevents does not send. */
  field?: ComponentProps<"textarea">;
  /** Above the text. */
  tray?: ReactNode;
  /** Gets those that are pasted or dropped. */
  onFiles?(files: File[]): void;
  children?: ReactNode;
}

export function PromptBox(props: PromptBoxProps) {
  const drop = useFileDrop(props.onFiles);
  return (
    <form
      {...drop.target}
      className={clsx(
        "relative rounded-xl border border-line-strong bg-raised shadow-card transition",
        "has-[textarea:focus]:border-accent/70 has-[textarea:focus]:ring-3",
        "has-[textarea:focus]:ring-accent/10",
        drop.over && "outline-2 outline-accent",
      )}
      onSubmit={(event) => {
        event.preventDefault();
        if (props.ready && props.value.trim()) props.onSend(props.value.trim());
      }}
    >
      {props.tray}
      <textarea
        {...props.field}
        aria-label={props.label}
        placeholder={props.placeholder}
        value={props.value}
        onChange={(event) => props.onChange(event.target.value)}
        onPaste={(event) => {
          const { files, types } = event.clipboardData;
          // Office programs put a picture of the copied text beside it.
          const isRichText = types.includes("text/html") && types.includes("text/plain");
          if (!props.onFiles || files.length === 0 || isRichText) return;
          event.preventDefault();
          props.onFiles([...files]);
        }}
        onKeyDown={(event) => {
          props.field?.onKeyDown?.(event);
          if (!event.defaultPrevented) submitOnEnter(event);
        }}
        className={clsx(
          "field-sizing-content block max-h-64 w-full resize-none px-3.5 pt-3 text-md outline-none",
          props.tall ? "min-h-24" : "min-h-14",
        )}
      />
      {props.children}
      <div className="flex flex-wrap items-center gap-y-1 p-2">
        {props.options}
        <div className="ml-auto flex gap-2">{props.actions}</div>
      </div>
    </form>
  );
}
