// What `samovar serve` and `samovar worker` have in common.
import type { Command } from "commander";
import { messageOf } from "../engine/base/errors.ts";
import { redact } from "../engine/base/secrets.ts";
import { parseMemory } from "../engine/data/memory.ts";
import { formatTime } from "../shared/run-words.ts";
import { EXIT, repeated, wholeNumber } from "./options.ts";

const say = (message: string) => console.error(`${formatTime(Date.now())} ${redact(message)}`);

export const STORE_FLAG = "--store <address>";

export const withRunFlags = (command: Command, fewestRuns: number) =>
  command
    .option("--runs <n>", "how many run at once (default: one for each core, at least 4)", wholeNumber(fewestRuns))
    .option("--threads <n>", "threads of each run (default: one for each core, up to 8)", wholeNumber(1))
    .option("--memory <size>", "rows that each run holds before spilling to disk, as in 512M")
    .option("--secrets <path>", "read variables from this .env file or folder of files (repeatable)", repeated)
    .option(
      "--lease <seconds>",
      "with a store, the silence after which its runs are taken from it (default: 15)",
      wholeNumber(2),
    );

/** The address may be in the environment, where other users cannot see its password. Flows must not inherit it. */
export function storeOf(flag: string | undefined): string | undefined {
  const address = flag ?? (process.env.SAMOVAR_STORE || undefined);
  delete process.env.SAMOVAR_STORE;
  return address;
}

export function serviceOptions(flags: { memory?: string; store?: string }) {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const memory = flags.memory === undefined ? undefined : parseMemory(flags.memory);
  return { say, memory, store: storeOf(flags.store) };
}

export function drainOnSignal(close: () => Promise<void>, stopRuns: () => void): void {
  let isClosing = false;
  function onSignal(): void {
    if (isClosing) return stopRuns();
    isClosing = true;
    say("Waiting for the runs that are going. Another signal stops them");
    close().then(
      () => process.exit(EXIT.success),
      (error: unknown) => {
        say(messageOf(error));
        process.exit(EXIT.failure);
      },
    );
  }
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, onSignal);
}
