import clsx from "clsx";
import { Check, TriangleAlert, X } from "lucide-react";
import { t, translateProblem } from "@/i18n";
import { Notice } from "@/ui/Notice";
import type { Diagnosis } from "./api";

const MARKS = {
  passed: { Icon: Check, colour: "text-good", label: t("Passed") },
  warning: { Icon: TriangleAlert, colour: "text-warn", label: t("Warning") },
  failed: { Icon: X, colour: "text-bad", label: t("Failed") },
};

export function Findings({ diagnosis, busy }: { diagnosis?: Diagnosis; busy: boolean }) {
  if (busy) return <Notice>{t("Testing with a few small calls…")}</Notice>;
  if (!diagnosis) return null;
  const { ok, code, latency_ms: ms, findings } = diagnosis;
  return (
    <Notice
      tone={ok ? (code === "ok" ? "good" : "warn") : "bad"}
      title={
        ok ? t("Connected. The model answered in {ms, number} ms.", { ms }) : t("The test failed")
      }
    >
      <div className="mt-1 flex flex-col gap-0.5">
        {findings.map(({ step, status, code, detail, key }) => {
          const { Icon, colour, label } = MARKS[status];
          return (
            <p key={`${step} ${code} ${key}`} className="flex gap-1.5">
              {findings.length > 1 && (
                <Icon
                  role="img"
                  aria-label={label}
                  className={clsx("mt-0.75 size-3.5 shrink-0", colour)}
                />
              )}
              {code === "key_accepted"
                ? t("Key {number} works.", { number: key ?? 0 })
                : translateProblem({ code, detail })}
            </p>
          );
        })}
      </div>
    </Notice>
  );
}
