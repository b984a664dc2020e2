// Giving a file its name on an SFTP or FTP server, so that the one which had that name is never lost.
import { randomBytes } from "node:crypto";
import { createWriteStream } from "node:fs";
import { posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../../base/errors.ts";
import { lockName } from "../file-systems/local/names.ts";
import { Dropped } from "../network/resuming.ts";
import type { Session } from "./session.ts";
import { newSpool } from "../file-systems/local/spool.ts";

/** A lock is held only for a look and a rename, so one that stays this long was left by a killed run. */
const LOCK_MILLISECONDS = 30_000;

/** A hidden name beside a file, which no other run will choose. */
export const nameBeside = (path: string, ending: "part" | "old") =>
  posix.join(posix.dirname(path), `.${posix.basename(path).slice(0, 60)}.${randomBytes(4).toString("hex")}.${ending}`);

/** Whether a name is that of a file that is being uploaded or replaced. */
export const isWorkingName = (name: string) => /^\..+\.[\da-f]{8}\.(part|old)$/.test(name);

/** Gives an old file its name back. A server may let no file be renamed to that name, and yet let it be written. */
async function putBack(session: Session, old: string, path: string): Promise<void> {
  await session.rename(old, path).catch(async () => {
    const file = (await session.stat(old))!;
    const spool = await newSpool(old);
    try {
      if (file.size > 0) await pipeline(session.read(old, file, 0, file.size), createWriteStream(spool.localPath));
      await session.write(spool.localPath, path, { sent: 0 }, {});
    } finally {
      await spool.discard();
    }
    await session.remove(old);
  });
}

/** Renames a file, in place of any of that name. The old one is removed only once the new one has its name. */
export async function replaceFile(session: Session, from: string, to: string): Promise<void> {
  const old = nameBeside(to, "old");
  const isFile = async (path: string) => (await session.stat(path))?.folder === false;
  try {
    await session.rename(from, to);
    return;
  } catch (refusal) {
    if (refusal instanceof Dropped || !(await isFile(to)) || !(await isFile(from))) throw refusal;
    await session.rename(to, old).catch((error: unknown) => {
      if (!(error instanceof Dropped)) throw refusal;
      throw new Error(`${error.message}. The file that was there may now be ${old}`, { cause: error });
    });
  }
  try {
    await session.rename(from, to);
  } catch (refusal) {
    await putBack(session, old, to).catch(() => {
      throw new Error(`${messageOf(refusal)}. The file that was there is now ${old}`, { cause: refusal });
    });
    throw refusal;
  }
  await session.remove(old).catch((error: unknown) => {
    throw new Error(`${to} is replaced, but the old file stays as ${old}: ${messageOf(error)}`, { cause: error });
  });
}

export const lockBeside = (path: string) => posix.join(posix.dirname(path), lockName(posix.basename(path)));

/** Makes a folder, which only one of several can do. It gives false where the server lets no folder be made. */
export async function takeLock(session: Session, lock: string): Promise<boolean> {
  for (let since = Date.now(), refusals = 0; refusals < 3;) {
    const refusal = await session.makeFolder(lock).then(
      () => undefined,
      (error: Error) => error,
    );
    if (!refusal) return true;
    if (refusal instanceof Dropped) throw refusal;
    if (!(await session.stat(lock))) {
      refusals++;
    } else if (Date.now() - since > LOCK_MILLISECONDS) {
      await session.removeFolder(lock);
      since = Date.now();
    } else {
      await setTimeout(100);
    }
  }
  return false;
}
