import { basename } from "node:path";
import { readBytes } from "../../../connectors/file-systems/file-systems.ts";
import { encodingOf } from "../../../connectors/files/encoding.ts";
import { describeFile } from "../../../connectors/files/list-files.ts";
import { decodeChunks } from "../../../connectors/formats/records/documents.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";

/** A small text file, in the chosen encoding or the project's. Bytes that do not fit it are an error. */
export async function readText(file: string, encoding: string | undefined, environment: Environment): Promise<string> {
  const bytes = await readBytes(await describeFile(environment.path(file)));
  let text = "";
  for await (const part of decodeChunks([bytes], basename(file), () => encodingOf(encoding, environment))) text += part;
  return text;
}
