import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { exampleIn, wordsOf } from "../../engine/testing/manual.ts";
import { startHttp } from "../../engine/testing/network-servers.mjs";
import { commandLine } from "../../engine/testing/run.ts";
import { scratch, writeFiles } from "../../engine/testing/scratch.ts";
import { clientOf, eventually, jobOf, linesOf, projectOf, TOKEN } from "../../engine/testing/served.ts";

const shell = (script: string) => ({ type: "shell", script });
const untilGo = shell("echo here >> waiting; while [ ! -e go ]; do sleep 0.05; done");

async function start(cwd: string, home: string, words: string[]) {
  const env = { ...process.env, SAMOVAR_HOME: home, SAMOVAR_TOKEN: TOKEN };
  const child = spawn(process.execPath, [commandLine, ...words, "--port", "0"], { cwd, env });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  const [line] = await once(child.stdout, "data");
  return { ...clientOf(String(line).trim()), child, exited };
}

const serve = (folder: string, home: string, ...flags: string[]) =>
  start(home, home, [
    ...wordsOf(exampleIn("server.md", "samovar serve ~", { "~/warehouse": `"${folder}"` }))[0],
    ...flags,
  ]);

const samovar = (home: string, ...words: string[]) =>
  promisify(execFile)(process.execPath, [commandLine, ...words], { env: { ...process.env, SAMOVAR_HOME: home } });

test.skipIf(process.platform === "win32")(
  "a run keeps its version and no secret, SIGTERM drains, and a kill alerts",
  async () => {
    const hook = await startHttp((_, response) => response.end());
    const home = scratch();
    const mounted = scratch({ API_KEY: "mounted-s3cret\n" });
    const say = (word: string) =>
      jobOf({}, shell(`echo ${word} $DB_PASSWORD $API_KEY \\[$SAMOVAR_TOKEN] | tee -a said`)) +
      "\n# password: written-s3cret";
    const folder = scratch({
      ".env": "DB_PASSWORD=dotenv-s3cret",
      "samovar.yaml": projectOf({ alerts: [{ on: ["failure"], webhook: hook.url }] }),
      "main.job.yaml": jobOf({ FTP_PASSWORD: "" }, untilGo, { type: "job", file: "child.job.yaml" }),
      "child.job.yaml": say("old"),
      "stuck.job.yaml": jobOf({}, shell("echo here >> stuck"), { type: "wait", time: 600 }),
      "kettle.kjb":
        "<job><connection><password>Encrypted 2be98afc86aa7f2e4cb79ce10s3cret</password></connection></job>",
    });
    const first = await serve(folder, home, "--runs", "1", "--secrets", mounted);
    const main = await first.start("main.job.yaml", { FTP_PASSWORD: "given-s3cret" });
    await eventually(() => expect(linesOf(folder, "waiting")).toHaveLength(1));
    writeFiles(folder, { "child.job.yaml": say("new") });
    const stuck = await first.start("stuck.job.yaml");
    const queued = await first.start("child.job.yaml");
    first.child.kill("SIGTERM");
    await eventually(async () => expect((await first.call("GET /health")).status).toBe(503));
    writeFiles(folder, { go: "" });
    expect(await first.exited).toEqual([0, null]);
    writeFiles(folder, { "child.job.yaml": say("newer") });

    const second = await serve(folder, home, "--runs", "1");
    await eventually(() => expect(linesOf(folder, "stuck")).toHaveLength(1));
    second.child.kill("SIGKILL");
    await second.exited;

    const third = await start(folder, home, wordsOf(exampleIn("run-every-night.md", "samovar serve"))[0]);
    const runs = await Promise.all([main, stuck, queued].map(third.ended));
    expect(runs.map(({ status }) => status)).toEqual(["success", "killed", "success"]);
    expect(runs[0].version).not.toBe(runs[2].version);
    expect(linesOf(folder, "said")).toEqual(["old dotenv-s3cret mounted-s3cret []", "newer dotenv-s3cret []"]);
    await eventually(() =>
      expect(hook.requests.map(({ body }) => JSON.parse(body))).toMatchObject([
        { event: "killed", link: `${third.address}/?run=${stuck}` },
      ]),
    );

    const resumed = (await third.call(`POST /api/runs/${stuck}/resume`)).body.id;
    await eventually(() => expect(linesOf(folder, "stuck")).toHaveLength(2));
    await third.call(`POST /api/runs/${resumed}/stop`);
    expect((await third.ended(resumed)).status).toBe("stopped");

    const token = (await samovar(home, "access", "token", folder, "wall")).stdout.trim();
    expect((await third.call("GET /api/session", undefined, { authorization: `Bearer ${token}` })).body.role).toBe(
      "viewer",
    );
    const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const leaks = files.filter(({ parentPath, name }) =>
      ["s3cret", token, TOKEN].some((secret) => readFileSync(join(parentPath, name)).includes(secret)),
    );
    expect(leaks.map(({ name }) => name)).toEqual([]);
  },
);

test("samovar run sends the project's alerts, unless it is told not to", async () => {
  const hook = await startHttp((_, response) => response.end());
  const home = scratch();
  const folder = scratch({
    ".env": `ALERT_URL=${hook.url}`,
    "samovar.yaml": projectOf({ alerts: [{ webhook: "${ALERT_URL}" }] }),
    "a.job.yaml": jobOf({ SHOP: "north" }, { type: "abort", message: "No orders" }),
  });
  for (const flags of [[], ["--no-alerts"]])
    await expect(samovar(home, "run", join(folder, "a.job.yaml"), ...flags)).rejects.toMatchObject({ code: 1 });
  expect(hook.requests.map(({ body }) => JSON.parse(body))).toMatchObject([
    {
      event: "failure",
      flow: "a.job.yaml",
      step: "E1",
      cause: expect.stringContaining("No orders"),
      parameters: { SHOP: "north" },
    },
  ]);
});

test.skipIf(process.platform === "win32")("a run that the command line has finished is not resumed", async () => {
  const home = scratch();
  const load = { ...shell("echo row >> loaded"), checkpoint: true };
  const folder = scratch({ "a.job.yaml": jobOf({}, load, shell("test -e go")) });
  const server = await serve(folder, home);
  const { id } = await server.run("a.job.yaml");
  writeFiles(folder, { go: "" });
  await samovar(home, "run", join(folder, "a.job.yaml"));
  expect((await server.call(`POST /api/runs/${id}/resume`)).body.error).toContain("has finished its work");
  expect(linesOf(folder, "loaded")).toEqual(["row"]);
});
