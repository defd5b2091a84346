import type { KeyboardEvent } from "react";

/** Safari ends a composition before the key that ends it, and marks that key only by this code. */
const INPUT_METHOD_KEY = 229;

export function isSendKey(event: KeyboardEvent): boolean {
  const composing = event.nativeEvent.isComposing || event.keyCode === INPUT_METHOD_KEY;
  return event.key === "Enter" && !event.shiftKey && !composing;
}

/** The `onKeyDown` of a textarea where Enter sends and Shift+Enter starts a new line. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (!isSendKey(event)) return;
  event.preventDefault();
  const { form } = event.currentTarget;
  // Unlike Enter in an input, `requestSubmit` would pass a busy button, and send twice.
  if (!form?.querySelector("[type=submit]:disabled")) form?.requestSubmit();
}

/** The same for longer text, where Enter starts a new line and Ctrl+Enter or ⌘Enter sends. */
export function submitOnChord(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.ctrlKey || event.metaKey) submitOnEnter(event);
}
