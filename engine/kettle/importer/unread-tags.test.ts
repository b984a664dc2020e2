import { join } from "node:path";
import { expect, test } from "vitest";
import { kjb, ktr, xml } from "../../testing/kettle.ts";
import { scratch } from "../../testing/scratch.ts";
import { importFlow } from "./import-flow.ts";

const imported = (text) => importFlow(Buffer.from(text), "/nowhere/flow");
const findings = async (text) =>
  (await imported(text)).report.unsupported.map(({ step, reason }) => `${step}: ${reason}`);
const sort = (more) => ({ name: "Sort", type: "SortRows", fields: { field: { name: "a", ascending: "Y" } }, ...more });
const query = { name: "Read", type: "TableInput", connection: "db", sql: "select 1" };
const through = (more) =>
  xml({
    transformation: { connection: { name: "db", type: "MYSQL", server: "db", database: "shop", ...more }, step: query },
  });
const attribute = (code, value) => ({ attributes: { attribute: { code, attribute: value } } });

test.for([
  [ktr([sort({ newOption: "Y" })]), "Sort: The option newOption is not supported"],
  [
    ktr([sort({ fields: { field: { name: "a", nulls: "last" } } })]),
    "Sort: The option fields/field/nulls is not supported",
  ],
  [kjb([{ name: "Stop", type: "ABORT", rollback: "true" }]), "Stop: The option rollback is not supported"],
  [xml({ pipeline: { info: { replay: "Y" } } }), ": The option info/replay is not supported"],
  [xml({ transformation: { info: { trans_type: "Odd" } } }), ": The option info/trans_type is not supported"],
  [through({ tunnel: "gate" }), "Read: Its connection cannot be used: the option tunnel is not supported"],
  [
    through(attribute("IS_CLUSTERED", "Y")),
    "Read: Its connection cannot be used: the option IS_CLUSTERED is not supported",
  ],
  [
    through(attribute("EXTRA_OPTION_MYSQL.sessionVariables", "sql_mode=''")),
    "Read: Its connection cannot be used: the option sessionvariables is not supported",
  ],
])("a tag that nothing reads is named (%#)", async ([text, finding]) => {
  expect(await findings(text)).toEqual([finding]);
});

test.for([
  [true, ["Its connection cannot be used: the option sshTunnelEnabled is not supported"]],
  [false, []],
])("a connection in Hop's metadata whose tunnel is %s", async ([sshTunnelEnabled, reasons]) => {
  const settings = { hostname: "localhost", pluginId: "POSTGRESQL", sshTunnelEnabled, sshTunnelHost: "gate" };
  const folder = scratch({
    "project-config.json": "{}",
    "metadata/rdbms/db.json": JSON.stringify({ name: "db", rdbms: { POSTGRESQL: settings } }),
  });
  const { report } = await importFlow(Buffer.from(xml({ pipeline: { transform: query } })), join(folder, "a.hpl"));
  expect(report.unsupported.map(({ reason }) => reason)).toEqual(reasons);
});

test("its step is left to Kettle, and its value stays out of the report", async () => {
  const { flow, report } = await imported(ktr([sort({ key: "s3cret" })]));
  expect(flow.steps[0].type).toBe("kettle");
  expect(JSON.stringify(report)).not.toContain("s3cret");
});

test.for([
  ktr([sort({ newOption: "N", newText: "", newLimit: -1, sort_size: 5000 })]),
  ktr([{ name: "Add", type: "Constant", fields: { field: { name: "", type: "String" } } }]),
  through(attribute("EXTRA_OPTION_MYSQL.defaultFetchSize", "500")),
  through(attribute("EXTRA_OPTION_ORACLE.anything", "Y")),
])("one that is off, harmless or in a blank line is not (%#)", async (text) => {
  expect(await findings(text)).toEqual([]);
});

test("a tag that is harmless in one type is not in another", async () => {
  expect(await findings(ktr([{ name: "Pass", type: "Dummy", sort_size: 5000 }]))).toHaveLength(1);
});
