import { api, byId, unwrap } from "@/api/client";
import type { Schemas } from "@/api/types";
import { useWrite } from "@/api/useWrite";
import { useMe } from "@/features/auth/me";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { toastError } from "@/ui/toastError";
import { CHANGES } from "../api";
import { useReview } from "../context";
import { resolveFile } from "./api";

type Keep = Schemas["ResolutionRequest"]["keep"];

const CHOICES: { keep: Keep; label: string }[] = [
  { keep: "change", label: t("Keep this change's") },
  { keep: "branch", label: t("Keep the branch's") },
  { keep: "both", label: t("Keep both") },
];

/** The ways out of a file's conflicts. Each gives hunks that are reviewed like any others. */
export function Conflict({ path }: { path: string }) {
  const { change } = useReview();
  const resolve = useWrite(CHANGES, (keep: Keep) => resolveFile(change.id, { path, keep }));
  const ask = useWrite(CHANGES, () => {
    const body = { message: t("Resolve the conflicts."), run: true };
    return unwrap(api.POST("/api/changes/{id}/reviews", { ...byId(change.id), body }));
  });
  const mine = useMe().member.id === change.author_id;
  return (
    <div className="flex flex-wrap items-center gap-1.5 border-b bg-warn-wash/7 px-3 py-2">
      <p className="basis-full">
        {t("The branch changed these lines too. For this file's conflicts:")}
      </p>
      {CHOICES.map(({ keep, label }) => (
        <Button
          key={keep}
          size="sm"
          disabled={resolve.isPending}
          onClick={() => resolve.mutate(keep, { onError: toastError })}
        >
          {label}
        </Button>
      ))}
      {mine && (
        <Button
          size="sm"
          busy={ask.isPending}
          onClick={() => ask.mutate(undefined, { onError: toastError })}
        >
          {t("Ask the agent")}
        </Button>
      )}
    </div>
  );
}
