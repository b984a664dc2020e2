import { expect, test } from "vitest";
import { flatMapInTurn } from "./in-turn.ts";

test("a long loop that never waits still hears Stop", async () => {
  const stop = new AbortController();
  setImmediate(() => stop.abort(new Error("stopped")));
  const work = async () => [Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5)];
  await expect(flatMapInTurn(Array.from({ length: 200 }), work, stop.signal)).rejects.toThrow("stopped");
});
