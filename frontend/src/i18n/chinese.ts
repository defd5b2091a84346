import sharedProblems from "./chineseProblems";

/** Each folder keeps the translations of its own messages. */
const catalogs = import.meta.glob<Record<string, string>>("../**/zh-CN.json", {
  eager: true,
  import: "default",
});

const featureProblems = import.meta.glob<Record<string, string>>("../**/problems.zh-CN.ts", {
  eager: true,
  import: "default",
});

export const problems: Record<string, string> = Object.assign(
  {},
  ...Object.values(featureProblems),
  sharedProblems,
);

export default Object.assign({}, ...Object.values(catalogs)) as Record<string, string>;
