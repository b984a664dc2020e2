import { createHash } from "node:crypto";
import { createReadStream, existsSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileNameOf } from "../../../shared/flow-files.ts";
import { OutputFile } from "../../connectors/files/output-file.ts";
import { locate } from "../../storage/repositories/locate.ts";

async function digestOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex");
}

const sameContent = async (one: string, other: string) =>
  statSync(one).size === statSync(other).size && (await digestOf(one)) === (await digestOf(other));

/**
 * Keeps a file that was dropped in a browser, which tells no path, in the data folder of the flow's project.
 * It replaces nothing: a different file of the same name makes it take a numbered one.
 */
export async function receiveFile(flowFile: string, givenName: string, chunks: AsyncIterable<Uint8Array>) {
  const { name, ext } = parse(fileNameOf(givenName));
  const pathOf = (copy: number) =>
    join(locate(flowFile).repository.folder, "data", copy > 1 ? `${name}-${copy}${ext}` : name + ext);
  const taken: string[] = [];
  while (existsSync(pathOf(taken.length + 1))) taken.push(pathOf(taken.length + 1));
  const file = await OutputFile.start(pathOf(taken.length + 1));
  try {
    await file.writeAll(chunks);
    for (const path of taken) if (await sameContent(path, file.draft)) return path;
    if (existsSync(file.name)) throw new Error(`${file.name} appeared while this file was copied. Drop it again`);
    await file.commit();
    return file.name;
  } finally {
    await file.rollback();
  }
}
