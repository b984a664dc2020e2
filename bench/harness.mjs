import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { closeSync, createReadStream, existsSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { writeOrders } from "./data.mjs";

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

export const sqlText = (text) => `'${text.replaceAll("'", "''")}'`;

async function digest(file) {
  const hash = createHash("sha1");
  for await (const chunk of createReadStream(file, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex");
}

/**
 * What a workload's `run(bench)` is given. It answers with one result or several:
 * `{ name?, ours, yardstick: { name, seconds }, target?, mostMegabytes?, note?, wrong?, skipped? }`.
 * Where `ours` is only a part of a run, `whole` has the times by which its growth is judged.
 */
export function createBench({ rows, runs, flows, data, scratch, share = 1 }) {
  const out = join(scratch, "out");
  const usageFile = join(scratch, "usage.json");
  const kept = new Map();
  const closers = [];

  async function timeOnce(command, args, { env, input, output } = {}) {
    rmSync(usageFile, { force: true });
    const files = [input && openSync(input, "r"), output && openSync(output, "w")];
    const started = performance.now();
    const child = spawn(command, args, {
      cwd: out,
      env: { ...process.env, SAMOVAR_HOME: join(scratch, "home"), BENCH_USAGE: usageFile, ...env },
      stdio: [files[0] ?? "ignore", files[1] ?? "pipe", "pipe"],
    });
    const printed = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name]?.setEncoding("utf8").on("data", (text) => (printed[name] += text));
    const [status] = await once(child, "close");
    const seconds = (performance.now() - started) / 1000;
    for (const file of files) if (file) closeSync(file);
    if (status !== 0)
      throw new Error(
        (/ERROR .*/.exec(printed.stderr)?.[0] ?? printed.stderr.trim().slice(-300)) || `${command} failed`,
      );
    if (!existsSync(usageFile)) return { seconds, ...printed };
    const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(usageFile, "utf8"));
    return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024, ...printed };
  }

  /** The best of the runs. Options: `env`, `input` and `output` (files), `runs`, and `before`, which resets each run. */
  async function time(command, args, options = {}) {
    const timings = [];
    for (let run = 0; run < (options.runs ?? runs); run++) {
      await options.before?.();
      timings.push(await timeOnce(command, args, options));
    }
    return timings.reduce((best, each) => (each.seconds < best.seconds ? each : best));
  }

  const node = (args, options) => time(process.execPath, ["--require", beside("usage.cjs"), ...args], options);
  const query = async (sql) => JSON.parse((await node([beside("duckdb.mjs"), sql], { runs: 1 })).stdout);

  /** Makes something once for all workloads, such as a server. `close` is called with it at the end. */
  function shared(key, make, close) {
    if (!kept.has(key)) {
      kept.set(key, Promise.resolve().then(make));
      if (close) closers.push(() => kept.get(key).then(close, () => {}));
    }
    return kept.get(key);
  }

  /** The folder of orders.csv and customers.csv with so many orders. */
  const orders = (count = rows) =>
    shared(`orders ${count}`, () => {
      const folder = data && count === rows ? data : join(data ?? scratch, `orders-${count}`);
      if (!existsSync(join(folder, "orders.csv"))) writeOrders(folder, count);
      return folder;
    });

  return {
    rows,
    /** The size of a workload that takes at most so many rows. In a sweep's smaller pass, that limit shrinks too. */
    upTo: (most) => Math.min(rows, Math.ceil(most * share)),
    /** A folder that is empty at the start of each workload. */
    out,
    /** A folder that lasts for all workloads. */
    scratch,
    time,
    node,
    query,
    shared,
    orders,

    /** Saves a flow's text as `fileName`, and gives the path to run: that, or its namesake in --flows. */
    flow(fileName, text) {
      if (flows && existsSync(join(flows, fileName))) return resolve(flows, fileName);
      writeFileSync(join(out, fileName), text);
      return join(out, fileName);
    },

    /** Times `samovar run`, with the parameters OUT and, given `data`, DATA. Options as for `time`, `args` and `variables`. */
    samovar(flow, { data: folder, args = [], variables = {}, ...options } = {}) {
      const values = (flag, given) => Object.entries(given).flatMap(([name, value]) => [flag, `${name}=${value}`]);
      const parameters = values("--param", { OUT: out, ...(folder && { DATA: folder }) });
      return node(
        [beside("../bin/samovar.js"), "run", flow, ...parameters, ...values("--var", variables), ...args],
        options,
      );
    },

    duckdb: async (sql, options) => ({ name: "DuckDB", ...(await node([beside("duckdb.mjs"), sql], options)) }),

    /** Throws unless two files have the same bytes. */
    async sameBytes(ours, theirs) {
      if ((await digest(ours)) !== (await digest(theirs))) throw new Error("the output differs from the yardstick's");
    },

    async close() {
      for (const close of closers.splice(0).reverse()) await close();
    },
  };
}
