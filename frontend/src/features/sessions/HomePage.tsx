import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Model, Repository } from "@/api/types";
import { useCan } from "@/features/auth/me";
import { modelsQuery } from "@/features/models/api";
import { FirstUseGuide } from "@/features/onboarding/FirstUseGuide";
import { TourOffer } from "@/features/onboarding/TourOffer";
import { holds, reposQuery } from "@/features/repos/api";
import { converses } from "@/features/routing/api";
import { t } from "@/i18n";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { NewSession } from "./NewSession";
import { SandboxWarning } from "./SandboxWarning";
import { SessionList } from "./SessionList";

export function HomePage() {
  return useCan("work") ? (
    <WorkerHome />
  ) : (
    <Page title={t("Sessions")} description={t("Your role can look, but cannot run agents.")}>
      <SessionList />
    </Page>
  );
}

function WorkerHome() {
  const models = useQuery(modelsQuery);
  const repos = useQuery(reposQuery);
  return (
    <Loaded query={models}>
      {(models) => (
        <Loaded query={repos}>{(repos) => <Start models={models} repos={repos} />}</Loaded>
      )}
    </Loaded>
  );
}

function Start({ models, repos }: { models: Model[]; repos: Repository[] }) {
  const workable = repos.filter((repo) => repo.status === "ready" && holds(repo, "propose"));
  const real = models.filter((model) => converses(model) && !model.scripted);
  const ready = real.length > 0 && workable.length > 0;
  // Once shown, the guide stays until it is dismissed, so a model's test can still be read.
  const [guiding, setGuiding] = useState(!ready);

  if (guiding || !ready) {
    return (
      <Page
        title={t("Welcome to Countersign")}
        description={t(
          "An agent works on your code and stages its edits. Nothing reaches the repository until you accept it and commit.",
        )}
      >
        {real.length === 0 && <TourOffer models={models} repos={workable} />}
        <FirstUseGuide models={real} repos={repos} ready={ready} onDone={() => setGuiding(false)} />
        <SessionList hideWhenEmpty />
      </Page>
    );
  }
  return (
    <Page
      title={t("Start a session")}
      description={t("Say what should change. You review every edit before it is committed.")}
    >
      <SandboxWarning />
      <NewSession models={models} repos={workable} />
      <SessionList />
    </Page>
  );
}
