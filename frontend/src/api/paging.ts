interface Page<Item> {
  results: Item[];
  next?: string | null;
}

const LARGEST_PAGE = 1000;

export function nextCursor(page: Page<unknown>): string | undefined {
  if (!page.next) return undefined;
  return new URLSearchParams(page.next.split("?")[1]).get("cursor") ?? undefined;
}

/** The options of a list that is read a page at a time, and shown as one. */
export function byPage<Item>(fetchPage: (cursor: string | undefined) => Promise<Page<Item>>) {
  return {
    queryFn: ({ pageParam }: { pageParam: string | undefined }) => fetchPage(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page: Page<Item>) => nextCursor(page),
    select: ({ pages }: { pages: Page<Item>[] }) => pages.flatMap((page) => page.results),
  };
}

/** Every item of a list that is shown whole, such as the choices of a picker. */
export async function allPages<Item>(
  fetchPage: (query: { cursor?: string; limit: number }) => Promise<Page<Item>>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await fetchPage({ cursor, limit: LARGEST_PAGE });
    items.push(...page.results);
    cursor = nextCursor(page);
  } while (cursor);
  return items;
}
