import { hash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { waitFor } from "../../../base/system/wait.ts";
import { withHomeFile } from "./home-file.ts";

/** Spaces out the requests to one account. Its state is a file, so that threads and processes share it. */
export function rateLimit(account: string, perSecond: number, signal: AbortSignal) {
  const name = `${hash("sha256", account).slice(0, 32)}.rate`;

  /** `change` is given the milliseconds until the next request may go, and gives any new wait. Returns the old one. */
  const withWait = (change: (wait: number) => number | undefined) =>
    withHomeFile(name, signal, (content, path) => {
      const now = Date.now();
      const [since, length] = String(content).split(" ").map(Number);
      // A time in the future means that the clock was set back.
      const wait = since <= now ? Math.max(0, since + length - now) || 0 : 0;
      const changed = change(wait);
      if (changed !== undefined) writeFileSync(path, `${now} ${changed}`);
      return wait;
    });

  return {
    async takeTurn(): Promise<void> {
      for (let wait; (wait = await withWait((left) => (left > 0 ? undefined : 1000 / perSecond))) > 0;)
        await waitFor(wait, signal);
    },
    /** Holds back all requests, as the server has asked. */
    pause: (milliseconds: number) => withWait((left) => Math.max(left, milliseconds)),
  };
}
