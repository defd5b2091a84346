import { type DragEvent, type ReactNode, useRef, useState } from "react";

interface FilePickerProps {
  multiple?: boolean;
  accept?: string;
  onPick(files: File[]): void;
  /** Draws the button. */
  children(open: () => void): ReactNode;
}

export function FilePicker({ multiple, accept, onPick, children }: FilePickerProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      {children(() => input.current?.click())}
      <input
        ref={input}
        hidden
        type="file"
        multiple={multiple}
        accept={accept}
        onChange={({ target }) => {
          if (target.files?.length) onPick([...target.files]);
          target.value = ""; // or the same file could not be picked again
        }}
      />
    </>
  );
}

/** `target` goes on the element that takes them. Dragged text is left to the browser. */
export function useFileDrop(onDrop?: (files: File[]) => void) {
  const [over, setOver] = useState(false);
  const handle = (act: (event: DragEvent) => void) => (event: DragEvent) => {
    if (!onDrop || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    act(event);
  };
  const target = {
    onDragOver: handle(() => setOver(true)),
    onDragLeave: handle(() => setOver(false)),
    onDrop: handle((event) => {
      setOver(false);
      onDrop?.([...event.dataTransfer.files]);
    }),
  };
  return { over, target };
}
