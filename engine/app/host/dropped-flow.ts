import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileNameOf } from "../../../shared/flow-files.ts";
import { locate } from "../../storage/repositories/locate.ts";

/** Keeps a flow that was dropped in a browser, which tells no path, in the project of `beside`. It replaces nothing. */
export async function receiveFlow(beside: string, givenName: string, chunks: AsyncIterable<Uint8Array>) {
  const { root, repository } = locate(beside);
  const content = await buffer(chunks);
  for (let copy = 1; ; copy++) {
    const path = fileNameOf(givenName).replace(/(\.transform|\.job)?\.\w+$/i, copy > 1 ? `-${copy}$&` : "$&");
    const stored = await repository.read(path);
    if (!stored) await repository.apply([{ path, content, expected: null }]);
    if (!stored || stored.bytes.equals(content)) return join(root, path);
  }
}
