import { useQuery } from "@tanstack/react-query";
import { Loaded } from "@/ui/Loaded";
import { webQuery } from "./api";
import { Domains } from "./Domains";
import { SearchService } from "./SearchService";

export function WebPanel() {
  return (
    <Loaded query={useQuery(webQuery)}>
      {(access) => (
        <>
          <Domains hosts={access.hosts} />
          <SearchService access={access} />
        </>
      )}
    </Loaded>
  );
}
