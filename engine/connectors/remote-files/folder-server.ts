// An SFTP or FTP server, over connections that are made again when they are lost.
import { posix } from "node:path";
import { messageOf } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { RemoteServer } from "../network/remote.ts";
import { Dropped, resumed } from "../network/resuming.ts";
import type { FileServer, Upload } from "./file-server.ts";
import { FOLDER, Overtaken, unlessHidden } from "./file-server.ts";
import { isWorkingName, lockBeside, nameBeside, replaceFile, takeLock } from "./replace-file.ts";
import type { Session } from "./session.ts";

/** As a session takes it. */
const own = (path: string) => (path === "/~" ? "." : path.startsWith("/~/") ? path.slice(3) : path || "/");

async function makeFolders(session: Session, folder: string): Promise<void> {
  if (posix.dirname(folder) === folder || (await session.stat(folder))) return;
  await makeFolders(session, posix.dirname(folder));
  // Another run may be making it too.
  await session.makeFolder(folder).catch(async (error: unknown) => {
    if (!(await session.stat(folder))?.folder) throw error;
  });
}

async function removeAll(session: Session, path: string): Promise<unknown> {
  const found = await session.stat(path);
  if (found?.folder === false || (await session.isLink(path))) return session.remove(path);
  if (!found) return;
  for (const { name } of await session.list(path))
    if (!/\/|^\.{0,2}$/.test(name)) await removeAll(session, `${path}/${name}`);
  return session.removeFolder(path);
}

async function realPath(session: Session, path: string): Promise<string> {
  if (posix.dirname(path) === path || (await session.stat(path).catch(unlessHidden))) return session.realPath(path);
  return posix.join(await realPath(session, posix.dirname(path)), posix.basename(path));
}

export async function openFolderServer(
  server: RemoteServer & { direct: boolean },
  environment: Environment,
): Promise<FileServer> {
  const { connect } = await (server.protocol === "sftp" ? import("./sftp.ts") : import("./ftp.ts"));
  const endings = new Set<AbortController>();
  const free: Session[] = [];
  let connecting: Promise<unknown> = Promise.resolve();
  let wasReached = false;

  async function newSession(): Promise<Session> {
    const ending = new AbortController();
    endings.add(ending);
    try {
      const session = await connect(server, environment, ending.signal);
      wasReached = true;
      return session;
    } catch (error) {
      ending.abort();
      endings.delete(ending);
      // A server that has answered may be starting again. A first failure is more likely a wrong setting.
      throw wasReached ? new Dropped(error) : error;
    }
  }

  /** One at a time, so that all who ask at once share one connection where they can. */
  function take(): Promise<Session> {
    const taken = connecting.then(async () => {
      while (free.at(-1)?.isLost()) free.pop();
      const session = free.pop() ?? (await newSession());
      if (session.shared) free.push(session);
      return session;
    });
    connecting = taken.catch(() => {});
    return taken;
  }

  function giveBack(session: Session): void {
    if (!session.shared) free.push(session);
  }

  function inSession<Result>(
    work: (session: Session) => Promise<Result>,
    signal?: AbortSignal,
    reached?: () => number,
  ) {
    async function attempt(): Promise<Result> {
      const session = await take();
      return work(session).finally(() => giveBack(session));
    }
    return resumed(attempt, signal, reached);
  }

  /** A rename may have been made though its answer was lost. */
  async function rename(from: string, to: string, over?: string | null): Promise<void> {
    const lock = lockBeside(to);
    let isLocked = false;
    let wasTried = false;
    try {
      await inSession(async (session) => {
        if (wasTried && !(await session.stat(from))) return;
        if (over !== undefined) {
          isLocked ||= await takeLock(session, lock);
          if (((await session.stat(to))?.version ?? null) !== over) throw new Overtaken();
        }
        wasTried = true;
        await replaceFile(session, from, to);
      });
    } catch (error) {
      if (!wasTried || !(error instanceof Dropped)) throw error;
      throw new Error(`${error.message}. It is unknown whether the file got its name`, { cause: error });
    } finally {
      if (isLocked) await inSession((session) => session.removeFolder(lock)).catch(() => {});
    }
  }

  async function upload(localPath: string, wanted: string, { signal }: { signal?: AbortSignal }): Promise<Upload> {
    const { path, mode } = await inSession(async (session) => {
      await makeFolders(session, posix.dirname(own(wanted)));
      // A server may take files and let nobody look at them.
      const old = await session.stat(own(wanted)).catch(unlessHidden);
      const isLink = old?.mode !== undefined && (await session.isLink(own(wanted)));
      return { path: isLink ? await session.realPath(own(wanted)) : own(wanted), mode: old?.mode };
    });
    function send(to: string): Promise<void> {
      const progress = { sent: 0 };
      return inSession(
        (session) => session.write(localPath, to, progress, { mode, signal }),
        signal,
        () => progress.sent,
      );
    }
    if (server.direct) return { direct: true, finish: () => send(path), async abandon() {} };

    const draft = nameBeside(path, "part");
    let isFinished = false;
    async function abandon(): Promise<void> {
      if (!isFinished) await inSession((session) => session.remove(draft)).catch(() => {});
    }
    await send(draft).catch(async (error: unknown) => {
      await abandon();
      throw error;
    });
    return {
      async finish({ modified, over }) {
        if (modified !== undefined) await inSession(async (session) => session.setTime?.(draft, modified));
        await rename(draft, path, over).catch((error: unknown) => {
          if (error instanceof Overtaken) throw error;
          throw new Error(`the upload could not be renamed to ${path}: ${messageOf(error)}`, { cause: error });
        });
        isFinished = true;
      },
      abandon,
    };
  }

  return {
    seeks: server.protocol === "sftp",
    test: () => inSession(async (session) => `${server.host}, in the folder ${await session.realPath(".")}`),
    stat: (path) => inSession(async (session) => (path === "" || path === "/~" ? FOLDER : session.stat(own(path)))),
    list: async (folder) =>
      (await inSession((session) => session.list(own(folder)))).filter(({ name }) => !isWorkingName(name)),

    async *read(path, file, start, end) {
      const session = await take();
      try {
        yield* session.read(own(path), file, start, end);
      } finally {
        giveBack(session);
      }
    },

    upload,

    async rename(from, to) {
      await inSession((session) => makeFolders(session, posix.dirname(own(to))));
      await rename(own(from), own(to));
      return true;
    },

    async remove(path) {
      await inSession((session) => removeAll(session, own(path)));
    },
    makeFolder: (path) => inSession((session) => makeFolders(session, own(path))),
    realPath: async (path) => (await inSession((session) => realPath(session, own(path)))).replace(/\/$/, ""),
    // Over FTP it takes a listing of the whole folder, and only a removal needs to know.
    isLink: async (path) => server.protocol === "sftp" && inSession((session) => session.isLink(own(path))),

    async close() {
      for (const ending of endings) ending.abort();
    },
  };
}
