import type { RunEnd, RunListener, RunRequest } from "../engine/app/runs/executor.ts";
import { threadExecutor } from "../engine/app/runs/thread-executor.ts";
import { sendAlerts } from "./alerts.ts";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Ends the process as that signal would have, once what has been printed is out. */
async function endBy(signal: NodeJS.Signals): Promise<void> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.kill(process.pid, signal);
  // The first process of a container is deaf to signals that it does not handle.
  setTimeout(() => process.exit(1), 500);
}

/**
 * Runs a request, and gives its end to `report`. Ctrl+C and SIGTERM stop it. If it does not stop in a few seconds, or at
 * a second Ctrl+C, the process ends after the report.
 */
export async function execute(
  request: RunRequest,
  listener: RunListener,
  report: (ended: Promise<RunEnd>) => Promise<void>,
  { alerts = true } = {},
): Promise<void> {
  const run = threadExecutor.start(request, listener);
  let heard: NodeJS.Signals | undefined;
  function onSignal(signal: NodeJS.Signals): void {
    if (heard && signal === "SIGINT") run.kill();
    else run.stop();
    heard = signal;
  }
  for (const signal of SIGNALS) process.on(signal, onSignal);
  const isStuck = await run.ended.then(
    ({ forced }) => forced,
    () => true,
  );
  for (const signal of SIGNALS) process.off(signal, onSignal);
  await report(run.ended);
  if (alerts) await sendAlerts(request.flow, run.ended);
  if (heard && isStuck) await endBy(heard);
}
