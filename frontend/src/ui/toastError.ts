import { toast } from "sonner";

/** For a control that has no room beside it to show why it was refused. */
export function toastError(error: Error) {
  toast.error(error.message);
}
