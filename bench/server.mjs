import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const TOKEN = "a-token-for-the-benchmark";
const command = fileURLToPath(new URL("../bin/samovar.js", import.meta.url));

/** Has a worker of one thread take one run at a time from `store`, while `work` goes on. */
export async function withWorker(bench, store, work) {
  const child = spawn(process.execPath, [command, "worker", "--store", store, "--runs", "1", "--threads", "1"], {
    env: { ...process.env, SAMOVAR_HOME: join(bench.out, "home") },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  try {
    await Promise.race([once(child.stdout, "data"), exited]);
    if (child.exitCode !== null) throw new Error("the worker did not start");
    return await work();
  } finally {
    child.kill();
    await exited;
  }
}

/** Serves a project of these files while `work` goes on. It is given `call`, `ended`, the address and the folders. */
export async function withServer(bench, files, flags, work) {
  const project = join(bench.out, "project");
  const home = join(bench.out, "home");
  mkdirSync(project, { recursive: true });
  for (const [name, text] of Object.entries({ "samovar.yaml": "samovar: 1", ...files }))
    writeFileSync(join(project, name), text);
  const words = ["serve", project, "--port", "0", "--rate", "10000000", "--previous-store", "none", ...flags];
  const child = spawn(process.execPath, [command, ...words], {
    env: { ...process.env, SAMOVAR_HOME: home, SAMOVAR_TOKEN: TOKEN },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  try {
    const [line] = await Promise.race([once(child.stdout, "data"), exited]);
    if (child.exitCode !== null) throw new Error("the server did not start");
    const address = String(line).trim();
    async function call(path, body) {
      const headers = { authorization: `Bearer ${TOKEN}`, ...(body && { "content-type": "application/json" }) };
      const answer = await fetch(address + path, {
        headers,
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      });
      if (!answer.ok) throw new Error(await answer.text());
      return path.startsWith("/api/") ? answer.json() : answer.text();
    }
    async function ended(id) {
      for (;;) {
        await sleep(150);
        const run = await call(`/api/runs/${id}`);
        if (run.status === "success") return run;
        if (run.endedAt) throw new Error(run.error?.message ?? run.status);
      }
    }
    return await work({ call, ended, address, token: TOKEN, project, home });
  } finally {
    child.kill();
    await exited;
  }
}

/** Writes finished runs straight into the store of the server whose data folder is `home`. */
export async function addRuns(home, runs) {
  const { default: Database } = await import(
    Number(process.versions.napi) >= 10 ? "better-sqlite3" : "better-sqlite3-node20"
  );
  const [folder] = readdirSync(join(home, "servers"));
  const store = new Database(join(home, "servers", folder, "state.sqlite"));
  const insert = store.prepare(`INSERT INTO runs
    (id, flow, name, kind, status, started_by, inputs, queued_at, started_at, ended_at, rows, rejected, late, held, stopping, settled)
    VALUES (:id, :flow, :flow, 'job', :status, 'time', '{}', :at, :at, :at + :elapsed, :rows, 0, 0, 0, 0, 1)`);
  store.transaction(() => {
    for (const run of runs) {
      const id = new Date(run.at)
        .toISOString()
        .replace(/\D/g, "")
        .replace(/^(\d{8})(\d{6})(\d+)/, "$1-$2-$30000-bench");
      insert.run({ id, ...run });
    }
  })();
  store.close();
}
