import clsx from "clsx";
import { KeyRound } from "lucide-react";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { useReview } from "../context";
import { Visible } from "../diff/Visible";
import type { Finding } from "./api";

export function FindingLine({ finding, withPath }: { finding: Finding; withPath?: boolean }) {
  const { waive } = useReview();
  const { waiver, path, line } = finding;
  const open = finding.new && !waiver;
  return (
    <div className="flex min-h-7.5 flex-wrap items-center gap-x-2 py-0.5 text-sm">
      <Badge tone={open ? "bad" : "neutral"}>
        <KeyRound aria-hidden />
        {open ? t("New secret") : waiver ? t("Waived secret") : t("Existing secret")}
      </Badge>
      <span
        className={clsx(
          "min-w-0 flex-1 basis-32 text-muted wrap-anywhere",
          withPath && "max-sm:order-first max-sm:basis-full max-sm:py-1",
        )}
      >
        {withPath ? <Visible>{`${path}:${line}`}</Visible> : t("Line {first}", { first: line })}
        {" · "}
        <code>{finding.rule}</code>
      </span>
      {open && waive && (
        <Button size="sm" className="ml-auto" onClick={() => waive(finding)}>
          {t("Waive…")}
        </Button>
      )}
      {waiver && (
        <p className="basis-full py-0.5 text-muted wrap-anywhere">
          {t("Waived by {name}: {reason}", { name: waiver.author_name, reason: waiver.reason })}
        </p>
      )}
    </div>
  );
}
