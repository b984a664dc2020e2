import { formatDuration } from "../../../../shared/run-words.ts";
import { waitFor } from "../../../base/system/wait.ts";
import type { OpenConnection } from "./open-connections.ts";
import { ownLockAdvice, relativesOf } from "./open-connections.ts";

const BRIEF_MILLISECONDS = 5000;
const TELL_AFTER_MILLISECONDS = 1000;

export const waitedTooLong = (what: string, connection: string, seconds: number) =>
  new Error(
    `Waited ${formatDuration(seconds * 1000)} for ${what}. ` +
      `To wait longer, raise "Seconds to wait for other writers" of the connection "${connection}"`,
  );

/** How a connection waits for a file that another has locked. Only a run waits long. */
export function fileWaiter(
  name: string,
  waitSeconds: number,
  signal: AbortSignal,
  ownOf: () => OpenConnection | undefined,
) {
  let toldOf: number | undefined;
  return async (since: number, briefly: boolean): Promise<void> => {
    const own = ownOf();
    const waited = Date.now() - since;
    const what = `the file of "${name}", which is locked by another program or run`;
    if (waited > BRIEF_MILLISECONDS) {
      if (!own || briefly) throw new Error(`The file of "${name}" is locked by another program or run`);
      const holder = relativesOf(own).find(
        ({ database }) =>
          database.options.file === own.database.options.file && (database.isWriting || database.isReading),
      );
      if (holder) throw new Error(`The file of "${name}" has a lock that ${ownLockAdvice(holder.database.name)}`);
    }
    if (waited > waitSeconds * 1000) throw waitedTooLong(what, name, waitSeconds);
    if (waited > TELL_AFTER_MILLISECONDS && toldOf !== since) {
      toldOf = since;
      own?.scope.log.write("minimal", `Waiting for ${what}`);
    }
    await waitFor(Math.min(2 + waited / 4, 100), signal);
  };
}
