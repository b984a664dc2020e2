import { warmUpRunThread } from "../engine/app/runs/thread-executor.ts";

// A run's thread loads the engine while this one reads the command line.
if (["run", "pan", "kitchen"].includes(process.argv[2])) warmUpRunThread();

await import("./program.ts");
