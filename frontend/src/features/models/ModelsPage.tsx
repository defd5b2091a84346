import { useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { Routes } from "@/features/routing/Routes";
import { t } from "@/i18n";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { List, Page } from "@/ui/Page";
import { modelsQuery, useTestModel } from "./api";
import { AddModelButton, ModelRow } from "./ModelRow";

export function ModelsPage() {
  const query = useQuery(modelsQuery);
  const test = useTestModel();
  const empty = (
    <EmptyState icon={Cpu} title={t("No models yet")}>
      {t("Add a hosted provider or a server of your own. The first becomes the default.")}
    </EmptyState>
  );
  return (
    <Page
      title={t("Models")}
      description={t("The model servers that this tenant's agents may call.")}
      action={<AddModelButton variant="primary" test={test} />}
    >
      <Loaded query={query}>
        {(models) => (
          <List empty={empty}>
            {models.map((model) => (
              <ModelRow key={model.id} model={model} test={test} />
            ))}
          </List>
        )}
      </Loaded>
      <Routes />
    </Page>
  );
}
