import { parentPort, workerData } from "node:worker_threads";
import type { LogLine } from "../../../shared/run.ts";
import { messageOf } from "../../base/errors.ts";
import { redact } from "../../base/secrets.ts";
import type { RunThreadData } from "../../base/threads/run-thread-data.ts";
import type { Supervisor } from "../runs/executor.ts";
import type { RunService } from "../runs/run-service.ts";
import { createRunService } from "../runs/run-service.ts";
import { setUpEngine } from "../set-up.ts";
import { serveParent } from "../../base/threads/thread.ts";

const MOST_UNREAD_LINES = 2000;

const { unreadLines } = workerData as RunThreadData;

setUpEngine();

/** Waits for a reader of the log that has fallen behind, or its lines would fill the memory. */
function sendLine(line: LogLine): void {
  const unread = Atomics.add(unreadLines, 0, 1);
  void executor.$callEvent("onLog", line);
  if (unread < MOST_UNREAD_LINES) return;
  for (let left; (left = Atomics.load(unreadLines, 0)) > 0;) Atomics.wait(unreadLines, 0, left);
}

const service = createRunService({
  onLog: sendLine,
  onProgress: (record) => void executor.$callEvent("onProgress", record),
  onClaim: (claim) => void executor.$callEvent("onClaim", claim),
});

/** After its one run the thread ends by itself. */
const run: RunService["run"] = (...given) =>
  service
    .run(...given)
    .catch((error: unknown) => Promise.reject(new Error(redact(messageOf(error)))))
    .finally(() => parentPort!.unref());

const executor = serveParent<Supervisor>({ run, stop: service.stop });
