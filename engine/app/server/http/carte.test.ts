import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { parseXml } from "../../../kettle/mapping/xml.ts";
import { scratch } from "../../../testing/scratch.ts";
import { jobOf, projectOf, served, TOKEN } from "../../../testing/served.ts";

const load = `samovar: 1
name: Load the orders
parameters: { FILE: { default: in.csv } }
steps: [{ name: Read, type: text-file-input, file: "\${FILE}" }]
`;

async function carte(options = {}) {
  const server = await served(
    scratch({
      "samovar.yaml": projectOf({ paths: { "/opt/etl": "." } }),
      "in.csv": "id,name\n1,a\n2,b\n",
      "sales/load.transform.yaml": load,
      "sales/night.job.yaml": jobOf({ DAY: "" }, { type: "write-to-log", message: "é <${DAY}>" }),
    }),
    options,
  );
  /** As the Airflow plugin does, it starts by GET and asks by POST. */
  async function ask(name: string, values: Record<string, string>) {
    const form = new URLSearchParams(values);
    const [query, init] = name.startsWith("execute")
      ? [`?${form.toString()}`, {}]
      : ["", { method: "POST", body: form }];
    const headers = { authorization: `Basic ${btoa(`admin:${TOKEN}`)}` };
    const answer = await fetch(`${server.address}/kettle/${name}/${query}`, { ...init, headers });
    const xml = parseXml(await answer.text(), name);
    const zipped = /^<!\[CDATA\[(.+)\]\]>$/.exec(xml.text("logging_string") ?? "")?.[1];
    return { status: answer.status, xml, log: zipped && gunzipSync(Buffer.from(zipped, "base64")).toString() };
  }
  return { ...server, ask };
}

test("a job is started and followed, and a transformation is waited for and found by its name", async () => {
  const { ask, ended } = await carte();
  const started = await ask("executeJob", {
    rep: "r",
    user: "u",
    pass: "p",
    job: "/sales/night",
    level: "Basic",
    DAY: "7",
  });
  const id = started.xml.text("id")!;
  await ended(id);
  const { xml, log } = await ask("jobStatus", { name: "night", id, xml: "Y", from: "0" });
  expect([xml.name, xml.text("status_desc"), xml.text("error_desc")]).toEqual(["jobstatus", "Finished", undefined]);
  expect(log).toContain("é <7>");
  expect((await ask("jobStatus", { id, from: xml.text("last_log_line_nr")! })).log).toBe("");

  expect((await ask("executeTrans", { trans: "/sales/load.ktr" })).status).toBe(200);
  const done = (await ask("transStatus", { name: "load", xml: "Y" })).xml;
  expect([done.text("status_desc"), done.text("stepstatuslist/stepstatus/linesInput")]).toEqual(["Finished", "2"]);
  const failed = await ask("executeTrans", { trans: "/sales/load", FILE: "no\u0001ne.csv" });
  expect([failed.status, failed.xml.text("result")]).toEqual([500, "ERROR"]);
  expect((await ask("transStatus", { name: "Load the orders" })).xml.text("status_desc")).toBe(
    "Finished (with errors)",
  );
  expect(
    (await ask("status", { xml: "Y" })).xml.all("transstatuslist/transstatus", "jobstatuslist/jobstatus"),
  ).toHaveLength(3);
});

test("a job is named as on the old server, and stopped", async () => {
  const { ask } = await carte({ runs: 0 });
  const status = async (values: Record<string, string>) => (await ask("executeJob", values)).status;
  expect(await status({ job: "file:///opt/etl/sales/night.kjb" })).toBe(200);
  const refused = [{ job: "/old/sales/night" }, { job: "/sales/load" }, {}, { job: "/sales/night", OTHER: "1" }];
  expect(await Promise.all(refused.map((values) => status(values as Record<string, string>)))).toEqual([
    404, 404, 400, 400,
  ]);
  expect((await ask("jobStatus", { name: "night" })).xml.text("status_desc")).toBe("Waiting");
  expect((await ask("stopJob", { name: "night" })).xml.text("result")).toBe("OK");
  expect((await ask("jobStatus", { name: "night" })).xml.text("status_desc")).toBe("Stopped");
  expect((await ask("stopTrans", { name: "night" })).xml.text("result")).toBe("ERROR");
});
