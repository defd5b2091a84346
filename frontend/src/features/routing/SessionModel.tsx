import type { Session } from "@/api/types";
import { useUpdateSession } from "@/features/sessions/api";
import { toastError } from "@/ui/toastError";
import { useOptions } from "./options";
import { EffortPicker, ModelPicker } from "./Pickers";

/** A change counts from the next model call, also in the middle of a run. */
export function SessionModel({ session }: { session: Session }) {
  const options = useOptions(session.repo_id);
  const update = useUpdateSession(session.id);
  if (options.length === 0) return null;
  const wanted = update.isPending ? update.variables : undefined;
  const value = wanted?.route_id ?? wanted?.model_id ?? session.route_id ?? session.model_id;
  const scripted = options.some(({ id, model }) => id === value && model?.scripted);
  return (
    <>
      <ModelPicker
        options={options}
        value={value ?? undefined}
        onChange={({ fields }) => update.mutate(fields, { onError: toastError })}
      />
      {!scripted && (
        <EffortPicker
          value={session.reasoning_effort}
          onChange={(reasoning_effort) =>
            update.mutate({ reasoning_effort }, { onError: toastError })
          }
        />
      )}
    </>
  );
}
