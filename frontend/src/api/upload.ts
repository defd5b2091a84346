import { t } from "@/i18n";
import { Problem } from "./problem";

const LARGEST_MIB = 10;

/** For a route whose body is a file. One that the server would refuse for its size is not sent. */
export function fileBody(file: File) {
  if (file.size > LARGEST_MIB * 2 ** 20) {
    const values = { name: file.name, most: LARGEST_MIB };
    const detail = t("{name} is over the limit of {most} MiB. Send a part of it.", values);
    throw new Problem(413, "body_too_large", detail);
  }
  const headers = { "Content-Type": "application/octet-stream" };
  return { body: "", bodySerializer: () => file, headers };
}

export const fileName = (file: File) => ({ name: [...file.name].slice(-200).join("") || "file" });
