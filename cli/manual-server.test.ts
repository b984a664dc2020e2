// The manual's examples of schedules, alerts and calls. With `runs: 0` the server queues its runs and starts no process.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { projectEnvironment } from "../engine/app/alerts/project-environment.ts";
import { Arrivals } from "../engine/app/server/scheduling/arrivals.ts";
import { transformationOf } from "../engine/testing/cluster.ts";
import { exampleIn, fenceIn, wordsOf } from "../engine/testing/manual.ts";
import { PASSWORD, startHttp, startSmtp } from "../engine/testing/network-servers.mjs";
import { commandLine } from "../engine/testing/run.ts";
import { scratch, writeFiles } from "../engine/testing/scratch.ts";
import { eventually, jobOf, served, TOKEN } from "../engine/testing/served.ts";

async function serving(settings, files) {
  const folder = scratch({ "samovar.yaml": `samovar: 1\n${settings}`, ...files });
  const server = await served(folder, { runs: 0 });
  const { runs, store } = server.core;
  return {
    ...server,
    folder,
    /** Ends the runs that may start, as a runner would. */
    async end(outcome) {
      await runs.release();
      await store.runs.update({ ...outcome, endedAt: Date.now() }, "WHERE held = 0 AND status = 'queued'");
      runs.onChange();
    },
    async curl(example) {
      const [, header, body, path] =
        /^curl -H "Authorization: (.*)" --json '(.*)' \\\n +http:\/\/127.0.0.1:8730(.*)/.exec(example);
      return (await server.call(`POST ${path}`, JSON.parse(body), { authorization: header.replace("$TOKEN", TOKEN) }))
        .body;
    },
  };
}

async function startWebhook() {
  const { url, requests } = await startHttp((_, response) => response.end());
  return { url, alerts: () => requests.map(({ body }) => JSON.parse(body)) };
}

test("schedules run for past days, after another flow and for a file", async () => {
  const server = await serving(`${exampleIn("server.md", "lateMinutes")}environments: { prod: {} }`, {
    "nightly.job.yaml": jobOf({ DAY: "" }),
    "report.job.yaml": jobOf({}),
    "load-orders.transform.yaml": transformationOf({ parameters: { FILE: {} } }, { type: "dummy" }),
  });
  await server.curl(exampleIn("server.md", "/backfill"));
  const nights = await server.list();
  expect(nights).toHaveLength(30);
  expect(nights[0]).toMatchObject({ environment: "prod", scheduledAt: Date.parse("2025-06-01T01:30Z") });

  await server.end({ status: "success" });
  await eventually(async () => expect(await server.list("schedule=report")).toHaveLength(1));

  writeFiles(server.folder, { "inbox/a.csv": "id\n1\n" });
  const { store, scheduler } = server.core;
  const { settings } = server.core.project;
  const arrivals = new Arrivals(
    store,
    scheduler,
    () => projectEnvironment({ folder: server.folder, settings }),
    expect.fail,
  );
  for (const wait of [0, 60_000]) await arrivals.look(settings.schedules, Date.now() + wait);
  await eventually(async () => expect(await server.list("schedule=orders")).toHaveLength(1));
});

test("a run that a call started alerts by webhook and by mail", async () => {
  const hook = await startWebhook();
  const { variables, mails } = await startSmtp("");
  const alerts = exampleIn("server.md", "recovery", {
    "smtp.example.org, user: etl": `${variables.HOST}, port: ${variables.PORT}, security: none, user: ana`,
  });
  const server = await serving(alerts, {
    ".env": `ALERT_URL=${hook.url}\nMAIL_PASSWORD=${PASSWORD}`,
    "sales/load.job.yaml": jobOf({ SHOP: "" }),
  });
  const { id } = await server.curl(exampleIn("server.md", "/api/runs"));
  await server.end({ status: "failure" });
  await eventually(() =>
    expect(hook.alerts()).toMatchObject([{ event: "failure", link: `https://etl.example.org/?run=${id}` }]),
  );
  await server.curl(exampleIn("server.md", "/api/runs"));
  await server.end({ status: "success", rejected: 2 });
  await eventually(() => expect(mails).toMatchObject([{ to: ["data@example.org"] }]));
});

test("the nightly job runs at half past two in Lisbon, and alerts when it fails", async () => {
  const hook = await startWebhook();
  const settings = exampleIn("run-every-night.md", "schedules:") + exampleIn("run-every-night.md", "alerts:");
  const server = await serving(settings, {
    ".env": `ALERT_URL=${hook.url}`,
    "nightly-star/every-night.job.yaml": jobOf({}),
  });
  const [{ nextAt }] = await server.core.scheduler.list();
  expect(new Date(nextAt).toLocaleTimeString("en-GB", { timeZone: "Europe/Lisbon" })).toBe("02:30:00");
  await server.core.scheduler.tick(nextAt);
  await server.end({ status: "failure" });
  await eventually(() => expect(hook.alerts()).toMatchObject([{ event: "failure", schedule: "nightly" }]));
});

test("the line for cron has the command that its page runs", () => {
  const [, command] = exampleIn("run-every-night.md", "cd /srv/shop").split(/ && | 2>/);
  expect(fenceIn("run-every-night.md", `$ ${command}`).mark).toBe("test");
});

test("a folder of Kettle files opens", async () => {
  const [words] = wordsOf(exampleIn("move-from-kettle.md", "samovar open"));
  const cwd = scratch({ "etl/load.ktr": "<transformation/>" });
  const child = spawn(process.execPath, [commandLine, ...words, "--port", "0", "--no-open"], { cwd });
  const exited = once(child, "exit");
  onTestFinished(() => child.kill() && exited);
  expect(String(await Promise.race([once(child.stdout, "data"), exited]))).toMatch(/^http:\/\/127\.0\.0\.1:/);
});
