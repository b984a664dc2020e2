import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { encodingOf } from "../../../connectors/files/encoding.ts";
import { decodeChunks } from "../../../connectors/formats/records/documents.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";

/** A small text file, in the chosen encoding or the project's. Bytes that do not fit it are an error. */
export async function readText(file: string, encoding: string | undefined, environment: Environment): Promise<string> {
  const bytes = readFileSync(environment.path(file));
  let text = "";
  for await (const part of decodeChunks([bytes], basename(file), () => encodingOf(encoding, environment))) text += part;
  return text;
}
