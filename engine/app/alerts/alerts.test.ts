import { expect, onTestFinished, test, vi } from "vitest";
import type { AlertRule } from "../../../shared/schedules.ts";
import { openSqlite } from "../../storage/server/sqlite.ts";
import { openServerStore } from "../../storage/server/store.ts";
import { PASSWORD, startHttp, startSmtp } from "../../testing/network-servers.mjs";
import { scratch } from "../../testing/scratch.ts";
import { Alerts } from "./alerts.ts";
import type { AlertedRun } from "./run-events.ts";

const failure: Partial<AlertedRun> = {
  id: "R1",
  status: "failure",
  error: { step: "Load", message: "<!channel> is not a number" },
  findings: { parameters: { SHOP: "north" }, environment: "prod" },
};

async function alerting(rules: AlertRule[], env = "") {
  const folder = scratch({ ".env": env });
  const store = await openServerStore(openSqlite(folder));
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => {
    vi.useRealTimers();
    return store.sql.close();
  });
  const said: string[] = [];
  const settings = { name: "Shop", alerts: rules, server: { address: "https://etl.example/" } };
  const alerts = new Alerts({ store, project: () => ({ folder, settings }), say: (line) => said.push(line) });
  async function after(minutes: number, run?: Partial<AlertedRun>) {
    vi.setSystemTime(Date.now() + minutes * 60_000);
    if (run) await alerts.runEnded({ flow: "sales/a.job.yaml", status: "success", rejected: 0, ...run });
    return alerts.deliver();
  }
  return { after, said, store };
}

async function webhook(status = () => 200) {
  const hook = await startHttp((_, response) => response.writeHead(status()).end());
  return { url: hook.url, got: () => hook.requests.map(({ body }) => JSON.parse(body)) };
}

test("a mail and a webhook have the cause, step, parameters, environment and a link", async () => {
  const [hook, smtp] = [await webhook(), await startSmtp("")];
  const mail = { to: "ops@example.org", from: "etl@example.org", host: "127.0.0.1", port: "${PORT}", security: "none" };
  const rules = [{ webhook: "${URL}" }, { mail: { ...mail, user: "ana", password: "${MAIL_PASSWORD}" } }];
  const { after, said } = await alerting(
    rules,
    `URL=${hook.url}\nPORT=${smtp.variables.PORT}\nMAIL_PASSWORD="${PASSWORD}"`,
  );
  await after(0, failure);
  expect(said).toEqual([]);
  const link = "https://etl.example/";
  expect(hook.got()).toMatchObject([
    { event: "failure", step: "Load", cause: failure.error!.message, ...failure.findings, link },
  ]);
  expect(hook.got()[0].text).not.toContain("<!channel>");
  for (const part of [
    "Subject: Shop: sales/a.job.yaml failed",
    "Step: Load",
    "SHOP = north",
    "Environment: prod",
    link,
  ])
    expect(smtp.mails[0].text).toContain(part);
});

test("a rule hears of the gravest event that it asks for, of its flows", async () => {
  const hooks = [await webhook(), await webhook(), await webhook()];
  const { after } = await alerting([
    { webhook: hooks[0].url },
    { webhook: hooks[1].url, on: ["failure"], flows: ["sales"] },
    { webhook: hooks[2].url, on: ["checks", "recovery"], flows: ["sales/a.job.yaml"] },
  ]);
  await after(0, { status: "failure", findings: { failedChecks: ["id is unique"] } });
  await after(1, { status: "killed" });
  await after(1, { status: "stopped" });
  await after(1, {});
  await after(1, { rejected: 2 });
  await after(1, { status: "failure", flow: "salesmen/b.job.yaml" });
  expect(
    hooks.map(({ got }) =>
      got()
        .map(({ event }) => event)
        .join(),
    ),
  ).toEqual(["failure,killed,recovery,rejected,failure", "failure,killed", "checks,recovery"]);
});

test("a flow that fails all day is told of ever more rarely", async () => {
  const hook = await webhook();
  const { after } = await alerting([{ webhook: hook.url }]);
  for (let count = 0; count < 72; count++) await after(20, failure);
  expect(hook.got().map(({ heldBack }) => heldBack)).toEqual([0, 0, 0, 2, 5, 11, 23]);
});

test("an alert is tried again until it is taken, or for about a day, and its address stays secret", async () => {
  let status = 500;
  const hook = await webhook(() => status);
  const { after, said, store } = await alerting(
    [{ webhook: "${URL}" }, { webhook: "${NONE}" }],
    `URL=${hook.url}/T0/xyzzy`,
  );
  await after(0, failure);
  status = 200;
  let hours = 0;
  while (await after(60)) hours++;
  expect([hook.got().length, hook.got()[0].id === hook.got()[1].id, hours]).toEqual([2, true, 34]);
  expect(said.at(-1)).toContain("is given up: The variable ${NONE} is not defined");
  expect(JSON.stringify([said, await store.alerts.select()])).not.toContain("xyzzy");
});
