import { Copy } from "lucide-react";
import { toast } from "sonner";
import { t } from "@/i18n";
import { IconButton } from "./Button";

export function CopyButton({ label, text }: { label: string; text: string }) {
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      toast.success(t("Copied"));
    } catch {
      // Browsers offer no clipboard to a page served over plain HTTP.
      toast.error(t("This page may not use the clipboard. Select the text, and copy it."));
    }
  }
  return <IconButton label={label} icon={Copy} onClick={copy} />;
}
