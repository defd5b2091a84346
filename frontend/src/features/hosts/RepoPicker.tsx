import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { Checkbox, CheckboxGroup } from "@/ui/Checkbox";
import { Loaded } from "@/ui/Loaded";
import { SearchBox } from "@/ui/SearchBox";
import { useDebounced } from "@/ui/useDebounced";
import { hostedReposQuery } from "./api";

interface RepoPickerProps {
  hostId: string;
  /** Of the chosen one. */
  url: string;
  onPick(url: string): void;
}

export function RepoPicker({ hostId, url, onPick }: RepoPickerProps) {
  const [words, setWords] = useState("");
  const query = useQuery(hostedReposQuery(hostId, useDebounced(words.trim(), 400)));
  const choice = (repo: Schemas["HostedRepository"]) => (
    <Checkbox
      key={repo.path}
      type="radio"
      name="url"
      required
      checked={repo.url === url}
      disabled={repo.repo_id !== null}
      aside={repo.repo_id && t("Connected")}
      onChange={() => onPick(repo.url)}
    >
      {repo.path}
    </Checkbox>
  );
  return (
    <>
      <div className="flex">
        <SearchBox
          label={t("Search the host's repositories")}
          value={words}
          busy={query.isFetching}
          onChange={setWords}
        />
      </div>
      <Loaded query={query}>
        {({ repos, more }) => (
          <CheckboxGroup
            label={t("Repository")}
            hint={more && t("There are more. Search to narrow them.")}
          >
            {repos.map(choice)}
            {repos.length === 0 && (
              <p className="px-2 py-1.5 text-muted">
                {t("None was found. The bot's account must be allowed to push to it.")}
              </p>
            )}
          </CheckboxGroup>
        )}
      </Loaded>
    </>
  );
}
