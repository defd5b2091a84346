import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";
import { t } from "@/i18n";
import { Button } from "./Button";
import { Input } from "./Form";

export function CopyField(props: { label: string; value: string; action?: string }) {
  const { label, value, action = t("Copy") } = props;
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState<boolean>();

  async function copy() {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(value);
      setCopied(true);
    } catch {
      // Browsers offer no clipboard to a page served over plain HTTP.
      setCopied(false);
    }
  }

  return (
    <div>
      <div className="flex gap-2">
        <Input
          ref={input}
          readOnly
          aria-label={label}
          value={value}
          className="font-mono text-sm"
        />
        <Button icon={copied ? Check : Copy} onClick={copy}>
          {copied ? t("Copied") : action}
        </Button>
      </div>
      {copied === false && (
        <p role="status" className="mt-1.5 text-sm text-muted">
          {t("It is selected. Press Ctrl+C or ⌘C to copy it.")}
        </p>
      )}
    </div>
  );
}
