import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import type { Model, Repository } from "@/api/types";
import { useCan } from "@/features/auth/me";
import { modelsQuery } from "@/features/models/api";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Checkbox, CheckboxGroup } from "@/ui/Checkbox";
import { Form } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { CARD, Section } from "@/ui/Page";
import { Segmented } from "@/ui/Segmented";
import { allowedQuery, converses, useAllowOnly } from "./api";

export function AllowedModels({ repo }: { repo: Repository }) {
  const models = useQuery(modelsQuery);
  const allowed = useQuery(allowedQuery(repo.id));
  return (
    <Section
      title={t("Where this code may be sent")}
      description={t("It binds every call at once: steps, fallbacks, summaries and embeddings.")}
    >
      <Loaded query={models}>
        {(all) => (
          <Loaded query={allowed}>
            {(ids) => (
              <Limit
                repoId={repo.id}
                models={all.filter(({ scripted }) => !scripted)}
                saved={ids}
              />
            )}
          </Loaded>
        )}
      </Loaded>
    </Section>
  );
}

const SCOPES = [
  { value: "any", label: t("Any model") },
  { value: "some", label: t("Only these") },
] as const;

function Limit(props: { repoId: string; models: Model[]; saved: string[] | null }) {
  const [ids, setIds] = useState(props.saved);
  const save = useAllowOnly(props.repoId);
  const mayChange = useCan("administer");
  const tick = (id: string, on: boolean) =>
    setIds([...(ids ?? []).filter((each) => each !== id), ...(on ? [id] : [])]);
  return (
    <fieldset disabled={!mayChange} className={`${CARD} min-w-0 p-4`}>
      <Form
        error={save.error}
        onSubmit={() => save.mutate(ids, { onSuccess: () => toast.success(t("Saved")) })}
        actions={
          mayChange ? (
            <Button type="submit" variant="primary" busy={save.isPending}>
              {t("Save")}
            </Button>
          ) : (
            <p className="text-muted">
              {t("Only the tenant's owners and admins can change this.")}
            </p>
          )
        }
      >
        <Segmented
          label={t("Where this code may be sent")}
          choices={SCOPES}
          value={ids ? "some" : "any"}
          onChange={(scope) => setIds(scope === "any" ? null : (props.saved ?? []))}
        />
        {ids && props.models.length > 0 && (
          <CheckboxGroup
            label={t("Models")}
            hint={t("A model that is added later is not allowed.")}
          >
            {props.models.map(({ id, name, api, base_url }) => (
              <Checkbox
                key={id}
                checked={ids.includes(id)}
                onChange={({ target }) => tick(id, target.checked)}
                aside={base_url}
              >
                {name} {!converses({ api }) && <Badge tone="quiet">{t("Embeddings")}</Badge>}
              </Checkbox>
            ))}
          </CheckboxGroup>
        )}
        {ids && !props.models.some((model) => converses(model) && ids.includes(model.id)) && (
          <Notice tone="warn">
            {t("With no chat model allowed, no agent can work on this repository.")}
          </Notice>
        )}
      </Form>
    </fieldset>
  );
}
