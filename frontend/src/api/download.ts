/** For a file too large to hold. As a download, a refusal cannot replace the page. */
export function download(path: string, query: Record<string, string | undefined> = {}) {
  const given = Object.entries(query).filter((pair): pair is [string, string] => !!pair[1]);
  save(given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path, "");
}

/** For one that was fetched, so that a refusal is shown and not saved as the file. */
export function saveAs(file: Blob, name: string) {
  const href = URL.createObjectURL(file);
  save(href, name);
  URL.revokeObjectURL(href);
}

function save(href: string, download: string) {
  Object.assign(document.createElement("a"), { href, download }).click();
}
