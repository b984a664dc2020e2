import { statSync } from "node:fs";
import type { Draft, FileInfo, Location } from "../../sdk/file-system.ts";
import { readChunks, statFile, withOpenFile } from "../file-systems/file-systems.ts";
import type { Upload } from "./file-server.ts";
import { Overtaken, unlessHidden } from "./file-server.ts";
import { leaseServer, onServer } from "./servers.ts";
import { newSpool } from "../file-systems/local/spool.ts";

/** By location, the version that a file had when this thread took its lock, or null if it was missing. */
export const lockedVersions = new Map<Location, string | null>();

/** Sends a file, and keeps its server open until the upload is abandoned. */
async function startUpload(localPath: string, target: Location, options: { signal?: AbortSignal; early?: boolean }) {
  const { server, path, explain, release } = await leaseServer(target);
  const fail = (error: unknown) => Promise.reject(explain(error));
  const upload = await server.upload(localPath, path, options).catch((error: unknown) => {
    release();
    return fail(error);
  });
  return {
    direct: upload.direct,
    finish: (given) => upload.finish(given).catch(fail),
    abandon: () => upload.abandon().finally(release),
  } satisfies Upload;
}

/** Sends one version of a file, which gets its name once it is whole. A file of this machine is not copied first. */
export const uploadFile = (file: FileInfo, target: Location, signal: AbortSignal) =>
  withOpenFile(file, async (opened) => {
    const upload = await startUpload(await opened.localPath(signal), target, { signal });
    try {
      await opened.checkLocalPath();
      await upload.finish({});
      if (upload.direct) await opened.checkLocalPath();
    } finally {
      await upload.abandon();
    }
  });

/** A file on this machine, which is sent when it is complete and then takes the place of its target. */
export async function startRemoteDraft(target: Location, signal?: AbortSignal): Promise<Draft> {
  if ((await onServer(target, (server, path) => server.stat(path).catch(unlessHidden)))?.folder)
    throw new Error("it is a folder, not a file");
  const spool = await newSpool(target);
  let sent: { upload: Upload; stamp: string } | undefined;

  async function abandon(): Promise<void> {
    const upload = sent?.upload;
    sent = undefined;
    await upload?.abandon();
  }

  async function send(localPath: string, early = false): Promise<Upload> {
    const { size, mtimeMs } = statSync(localPath);
    const stamp = `${localPath} ${size} ${mtimeMs}`;
    if (sent?.stamp === stamp) return sent.upload;
    await abandon();
    sent = { upload: await startUpload(localPath, target, { signal, early }), stamp };
    return sent.upload;
  }

  /** Few servers can add to a file whole or not at all, so the file is replaced by a longer one. */
  async function append(lead: Uint8Array): Promise<void> {
    const old = await statFile(target);
    if ((old?.version ?? null) !== lockedVersions.get(target)) throw new Overtaken();
    const whole = await newSpool(target);
    try {
      if (old) await withOpenFile(old, (opened) => opened.copyTo(whole.localPath, signal));
      await whole.write(lead);
      for await (const chunk of readChunks((await statFile(spool.localPath))!)) await whole.write(chunk);
      await (await send(whole.localPath)).finish({ over: old?.version ?? null });
    } finally {
      await whole.discard();
    }
  }

  return {
    localPath: spool.localPath,
    write: (bytes) => spool.write(bytes),
    async flush() {},
    async stage() {
      await send(spool.localPath, true);
    },
    async publish(modified) {
      const upload = await send(spool.localPath);
      const locked = lockedVersions.get(target);
      // A look is enough for a new file. A lock beside it would be seen by programs that watch the folder.
      if (locked === null && (await statFile(target))) throw new Overtaken();
      await upload.finish({ modified, over: locked ?? undefined });
    },
    append,
    discard: () => abandon().finally(() => spool.discard()),
  };
}
