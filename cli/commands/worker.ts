import type { Command } from "commander";
import type { WorkerOptions } from "../../engine/app/server/cluster/worker.ts";
import { drainOnSignal, serviceOptions, STORE_FLAG, withRunFlags } from "../service.ts";

type Flags = Partial<Omit<WorkerOptions, "say" | "memory">> & { memory?: string };

async function work(flags: Flags): Promise<void> {
  const { store, ...options } = serviceOptions(flags);
  if (store === undefined) throw new Error("Give the servers' database, with --store postgres://… or in SAMOVAR_STORE");
  // Flows, and the programs that they start, inherit the environment.
  delete process.env.SAMOVAR_TOKEN;
  const { startWorker } = await import("../../engine/app/server/cluster/worker.ts");
  const worker = await startWorker({ ...flags, ...options, store });
  drainOnSignal(worker.close, worker.stopAll);
  console.log(worker.name);
}

export default function define(program: Command): void {
  const command = program
    .command("worker")
    .description("do the runs of the servers that share a PostgreSQL database")
    .option(STORE_FLAG, "that database, as in postgres://USER@HOST/NAME");
  withRunFlags(command, 1).action(work);
}
