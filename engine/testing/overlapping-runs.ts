import { stringify } from "yaml";
import { emptyFlow } from "../../shared/flow.ts";
import { Logger } from "../base/logger.ts";
import { runTestJob } from "./jobs.ts";
import { writeFiles } from "./scratch.ts";

/** A promise, and the function that resolves it. */
function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

/** Options for a run whose log is watched. `seen` resolves at the first line that matches. */
export function watching(pattern = /^Waiting for/) {
  const { open, opened } = gate();
  const lines = [];
  const onLog = ({ message }) => (lines.push(message), pattern.test(message) && open(message));
  return { seen: opened, lines, onLog, log: new Logger(onLog, "basic", "test") };
}

/** A flow that gives the numbers 1 to `count`, as the field `n`, to each of some steps. They are named a, b and so on. */
export function loading(writers, count = 4) {
  const steps = writers.map(({ type = "table-output", copies, waitFor, ...settings }, at) => ({
    name: "abcd"[at],
    type,
    copies,
    waitFor,
    settings: type === "run-flow" ? settings : { connection: "db", ...settings },
  }));
  const rows = { name: "Rows", type: "generate-rows", settings: { count, numberField: "n" } };
  const hops = steps.map(({ name }) => ({ from: "Rows", to: name }));
  return { ...emptyFlow("transformation", "test"), steps: [rows, ...steps], hops };
}

/** Starts a flow, and holds it once its step `a` has written some rows. The result lets it finish. */
export async function heldRun(db, flow, options = {}) {
  const reached = gate();
  const released = gate();
  const taps = new Map([["a", { rows: () => (reached.open(), released.opened) }]]);
  const running = db.run(flow, { batchRows: 2, taps, ...options });
  await Promise.race([reached.opened, running.then(({ log }) => Promise.reject(new Error(log)))]);
  return () => (released.open(), running);
}

/** Saves a flow in the database's folder. */
export function saveFlow(db, file, { steps, hops }) {
  const flat = steps.map(({ settings, ...step }) => ({ ...step, ...settings }));
  writeFiles(db.folder, { [file]: stringify({ samovar: 1, connections: db.connections, steps: flat, hops }) });
  return file;
}

/** Runs a job whose entries, named a, b and so on, follow each other unless there are `hops`. */
export function runEntries(db, entries, { hops, ...options } = {}) {
  const steps = entries.map(({ type = "transformation", retry, checkpoint, parallel, ...settings }, at) => ({
    name: "abcd"[at],
    type,
    retry,
    checkpoint,
    parallel,
    settings,
  }));
  const start = { name: "Start", type: "start", settings: {} };
  const inOrder = steps.map(({ name }, at) => ({ from: at === 0 ? "Start" : steps[at - 1].name, to: name }));
  const flow = {
    ...emptyFlow("job", "test"),
    connections: db.connections,
    steps: [start, ...steps],
    hops: hops ?? inOrder,
  };
  return runTestJob(flow, { folder: db.folder, variables: db.variables, ...options });
}
