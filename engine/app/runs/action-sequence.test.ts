import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { samovar } from "../../testing/run.ts";
import { ownHome } from "../../testing/runs.ts";
import { scratch } from "../../testing/scratch.ts";
import { runActionSequence } from "./run-action-sequence.ts";

beforeEach(() => void ownHome());

const flows = {
  "etl/say.transform.yaml": `samovar: 1
parameters: { P: { default: "-" }, V: { default: "-" } }
steps:
  - { name: Say, type: formula, oneRow: true, formulas: [{ field: said, expression: "'\${P} \${V} \${1}'" }] }
  - { name: Write, type: text-file-output, file: said.csv }
hops: [{ from: Say, to: Write }]`,
  "etl/stop.job.yaml":
    "samovar: 1\nentries: [{ name: Start, type: start }, { name: Stop, type: abort }]\nhops: [{ from: Start, to: Stop }]",
};
const set = (what, name, mapping) => `<set-${what}><name>${name}</name><mapping>${mapping}</mapping></set-${what}>`;
const action = ({
  component = "KettleComponent",
  inputs = "",
  definition = "",
  outputs = "",
  resource = '<transformation-file mapping="say"/>',
}) =>
  `<action-definition><component-name>${component}</component-name><action-inputs>${inputs}</action-inputs><action-resources>${resource}</action-resources>
   <action-outputs>${outputs}</action-outputs><component-definition>${definition}</component-definition></action-definition>`;
const sequence = (...actions) =>
  join(
    scratch({
      ...flows,
      "a.xaction": `<action-sequence><inputs><Region type="string"><default-value>south</default-value></Region>
        <year><default-value><![CDATA[2024]]></default-value></year><directory><default-value>/etl</default-value></directory><unset/></inputs>
        <resources><say><solution-file><location>etl/say.transform.yaml</location></solution-file></say></resources>
        <actions>${actions.join("")}</actions></action-sequence>`,
    }),
    "a.xaction",
  );

test("inputs are mapped to a flow's values, and its rows to named outputs", () => {
  const file = sequence(
    action({
      inputs: '<where mapping="Region"/><year/>',
      definition: `<monitor-step>Say</monitor-step>${set("parameter", "P", "where")}${set("variable", "V", "year")}${set("argument", 1, "where")}`,
      outputs:
        '<transformation-output-rows mapping="Rows"/><transformation-output-error-rows-count mapping="bad"/><kettle-execution-status/>',
    }),
  );
  const { status, stdout } = samovar(["run", file, "--param", "Region=north", "--log-level", "Rowlevel", "--json"]);
  const { outputs, monitored } = JSON.parse(stdout);
  expect(outputs).toEqual({ Rows: [{ said: "north 2024 north" }], bad: 0, "kettle-execution-status": "success" });
  expect([status, monitored.Say.successCount]).toEqual([0, 1]);
});

test("flows come from a repository, in the older spelling too, until one fails", async () => {
  const from = (name) => ({
    resource: "",
    inputs: "<year/><directory/>",
    definition: `${name}<importstep>say</importstep>`,
  });
  const file = sequence(
    action({ ...from("<transformation>say</transformation>"), outputs: "<Rule-Result/>" }),
    action(from("<job>stop</job>")),
    action({ outputs: '<kettle-execution-log mapping="never"/>' }),
  );
  const { result, started } = await runActionSequence(file, { repository: join(file, "..") });
  expect([started, result.status, result.outputs]).toEqual([
    true,
    "failure",
    { "Rule-Result": [{ said: "- - 2024" }] },
  ]);
});

test.for([
  [{ component: "JFreeReportComponent" }, "not JFreeReportComponent"],
  [{ definition: set("parameter", "P", "year") }, "year, which is not among the action-inputs"],
  [{ inputs: "<year/>", definition: set("argument", 11, "year") }, 'from 1 to 10, not "11"'],
  [{ inputs: "<unset/>" }, "unset has no value"],
  [{ inputs: "<directory/>", definition: "<job>stop</job>" }, "--repository"],
  [{ definition: "<monitor-step>Gone</monitor-step>" }, 'no step "Gone"'],
])("%j is refused before anything runs", async ([second, message]) => {
  const file = sequence(action({ inputs: "<year/>" }), action(second));
  await expect(runActionSequence(file, {})).rejects.toThrow(message);
  expect(existsSync(join(file, "..", "etl", "said.csv"))).toBe(false);
});
