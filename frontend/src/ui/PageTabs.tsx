import clsx from "clsx";
import type { ComponentType } from "react";
import { Link, useSearchParams } from "react-router";
import { Page } from "./Page";

interface Tab {
  name: string;
  label: string;
}

const TAB = clsx(
  "-mb-px border-b-2 border-transparent px-2.5 py-2 font-medium text-muted -outline-offset-2",
  "hover:text-ink aria-[current]:border-accent aria-[current]:text-ink max-sm:px-0 max-sm:text-sm",
);

/** The one that the address names, or else the first. */
export function useTab<Each extends Tab>(tabs: readonly [Each, ...Each[]]): Each {
  const wanted = useSearchParams()[0].get("tab");
  return tabs.find(({ name }) => name === wanted) ?? tabs[0];
}

export function PageTabs(props: { label: string; tabs: readonly Tab[]; current: Tab }) {
  return (
    <nav aria-label={props.label} className="flex flex-wrap border-b max-sm:gap-x-4">
      {props.tabs.map(({ name, label }) => (
        <Link
          key={name}
          to={`?tab=${name}`}
          aria-current={name === props.current.name ? "page" : undefined}
          className={TAB}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}

type Panelled = Tab & { Panel: ComponentType };

export function TabbedPage(props: {
  title: string;
  description: string;
  tabs: readonly [Panelled, ...Panelled[]];
}) {
  const tab = useTab(props.tabs);
  return (
    <Page title={props.title} description={props.description}>
      <PageTabs label={props.title} tabs={props.tabs} current={tab} />
      <tab.Panel />
    </Page>
  );
}
