import { useInfiniteQuery } from "@tanstack/react-query";
import { NotebookPen, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { LoadMore } from "@/ui/LoadMore";
import { List, Section } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { useDebounced } from "@/ui/useDebounced";
import { type Memory, memoriesQuery } from "./api";
import { NewMemoryDialog } from "./MemoryDialog";
import { MemoryRow } from "./MemoryRow";

const row = (memory: Memory) => <MemoryRow key={memory.id} memory={memory} />;

export function MemoryPanel() {
  const [typed, setTyped] = useState("");
  const [adding, setAdding] = useState(false);
  const q = useDebounced(typed.trim());
  const kept = useInfiniteQuery(memoriesQuery(false, q));
  const empty = q ? (
    <EmptyState icon={SearchX} title={t("No memory has those words")}>
      {t("Try other words.")}
    </EmptyState>
  ) : (
    <EmptyState icon={NotebookPen} title={t("Nothing is remembered yet")}>
      {t("Tell an agent to remember something, or add a memory here.")}
    </EmptyState>
  );
  return (
    <>
      <Waiting />
      <Section
        title={t("Memories")}
        description={t("What your agents can recall: your own notes, and those published to you.")}
        action={
          <Button icon={Plus} onClick={() => setAdding(true)}>
            {t("Add a memory")}
          </Button>
        }
      >
        <div className="flex">
          <SearchBox
            label={t("Search memories")}
            value={typed}
            busy={kept.isPlaceholderData}
            onChange={setTyped}
          />
        </div>
        <Loaded query={kept}>{(memories) => <List empty={empty}>{memories.map(row)}</List>}</Loaded>
        <LoadMore query={kept}>{t("Show more")}</LoadMore>
      </Section>
      {adding && <NewMemoryDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function Waiting() {
  const query = useInfiniteQuery(memoriesQuery(true));
  if (!query.error && !query.data?.length && !query.hasNextPage) return null;
  return (
    <Section
      title={t("Waiting for a decision")}
      description={t(
        "A lesson is recalled once you keep it. An offer needs the repository's admin.",
      )}
    >
      <Loaded query={query}>{(memories) => <List empty={null}>{memories.map(row)}</List>}</Loaded>
      <LoadMore query={query}>{t("Show more")}</LoadMore>
    </Section>
  );
}
