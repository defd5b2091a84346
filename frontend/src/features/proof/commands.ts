import type { SigningKey } from "./api";

/** Every key, since what a retired one signed still counts. */
export function keyOptions(keys: SigningKey[]): string {
  return keys.map(({ verifier }) => ` \\\n  --key ${verifier}`).join("");
}
