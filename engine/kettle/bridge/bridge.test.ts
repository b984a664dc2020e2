// There is no Kettle here. `samovar pan` stands in for it, or files are played back that Kettle 9.4 wrote, in fixtures/.
import { spawn } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { Logger } from "../../base/logger.ts";
import { formatFlow } from "../../storage/repositories/flow-file.ts";
import { kjb, ktr, xml } from "../../testing/kettle.ts";
import { commandLine, flowAround, runStep, runTestFlow, samovar } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { originalSettings } from "../importer/hide-passwords.ts";
import { importFlow } from "../importer/import-flow.ts";
import { parseXml } from "../mapping/xml.ts";
import { KettleLog } from "./kettle-log.ts";

const fixtures = join(import.meta.dirname, "fixtures");

/** An installation that notes its command line and keeps the last generated file. `work` runs in the folder of that. */
function installation(work) {
  const script = `here=$(pwd); file=\${1#-file=}; echo "$@" >> calls; cd "$(dirname "$file")"
    case "$file" in
      *question.ktr) cp "${fixtures}/layout.cube" .; cp "${fixtures}/described.cube" output-0.cube; touch can-reject;;
      *) cp "$file" "$here/generated"; ${work};;
    esac`;
  const folder = scratch({ "pan.sh": script, "kitchen.sh": script });
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "");
  const workFolder = () => dirname(/-file=(\S+)[^\n]*\n$/.exec(read("calls"))[1]);
  return { variables: { SAMOVAR_KETTLE: folder }, read, workFolder };
}

const playBack = `cp "${fixtures}/output-0.cube" "${fixtures}/rejected.cube" .
  echo "2024/03/09 10:00:00 - Shout.0 - Signed in with s3cret-Word"
  echo "2024/03/09 10:00:00 - Shout.0 - Finished processing (I=0, O=2, R=3, W=2, U=0, E=1)"`;

const grid = {
  name: "Rows",
  type: "DataGrid",
  fields: {
    field: [
      { name: "word", type: "String" },
      { name: "n", type: "Integer" },
    ],
  },
  data: { line: [{ item: ["tea", 1] }] },
};
const shout = { name: "Shout", type: "Shout", field: "word", suffix: "${MARK}", password: "s3cret-Word" };
const hops = (...pairs) => ({ hop: pairs.map(([from, to]) => ({ from, to })) });
const withPlugin = ktr([grid, shout, { name: "Bad", type: "Dummy" }], {
  step_error_handling: {
    error: {
      source_step: "Shout",
      target_step: "Bad",
      is_enabled: "Y",
      descriptions_valuename: "why",
      codes_valuename: "code",
    },
  },
});
const imported = (text) => importFlow(Buffer.from(text), "/etl/test.ktr");

test("with no installation, the refusal says how to name one", async () => {
  expect((await runTestFlow(withPlugin)).error.message).toMatch(/no step like it.*`kettle` in samovar\.yaml/);
  const wrong = await runTestFlow(withPlugin, { variables: { SAMOVAR_KETTLE: scratch() } });
  expect(wrong.error.message).toMatch(/There is no .*pan\.\w+\. Name the folder/);
});

test("the import marks it, and keeps passwords out of the flow", () => {
  const connection = {
    name: "h",
    type: "H2",
    password: "h2-s3cret",
    attributes: { attribute: { code: "EXTRA_OPTION_H2.password", attribute: "opt-s3cret" } },
  };
  const java = { name: "Java", type: "UserDefinedJavaClass", class_source: 'String password = "code-s3cret";' };
  const query = { name: "Query", type: "TableInput", connection: "h", sql: "select 1" };
  const cwd = scratch({ "a.ktr": ktr([query, shout, java], { connection }) });
  const [file] = JSON.parse(
    samovar(["import", "a.ktr", "--out", "out", "--json", "--no-keychain", "--kettle", "pdi"], { cwd }).stdout,
  );
  expect(file).toMatchObject({ complete: false, runsInKettle: true });
  expect(file.unsupported.map(({ runsInKettle }) => runsInKettle)).toEqual([true, true, true]);
  const flow = readFileSync(file.output, "utf8");
  expect(flow).toContain("<password>${H_PASSWORD}</password>");
  expect(flow).not.toContain("s3cret");
  expect(readFileSync(join(cwd, "out/samovar.yaml"), "utf8")).toContain(`kettle: ${join(cwd, "pdi")}`);
});

test("steps that its settings name get ports, and one that needs its flow stays a placeholder", async () => {
  const java = { name: "Java", type: "UserDefinedJavaClass", info: "Extra", target: "Plus" };
  const others = ["Rows", "Extra", "Plus", "Minus"].map((name) => ({ name, type: "Dummy" }));
  const order = hops(["Rows", "Java"], ["Extra", "Java"], ["Java", "Plus"], ["Java", "Minus"]);
  const { flow } = await imported(
    ktr([java, { name: "In", type: "RowsFromResult", newOption: "Y" }, ...others], { order }),
  );
  expect(flow.steps[0]).toMatchObject({ type: "kettle", settings: { sources: ["Extra"], targets: ["Plus", "Minus"] } });
  expect(flow.steps[1].type).toBe("placeholder");
  expect(flow.hops.map(({ input, output }) => input ?? output)).toEqual([
    undefined,
    "from Extra",
    "to Plus",
    "to Minus",
  ]);
});

test("a placeholder that was stored earlier is left to Kettle, unless its original has changed", async () => {
  const folder = scratch({ "a.ktr": ktr([grid, shout]) });
  const { flow } = await imported(ktr([grid, shout]));
  const original = originalSettings(parseXml(xml({ step: shout }), ""));
  flow.steps[1] = {
    name: "Shout",
    type: "placeholder",
    settings: { originalType: "Shout", reasons: ["Why"], original },
  };
  const file = join(folder, "a.transform.yaml");
  writeFileSync(file, formatFlow({ ...flow, imported: { from: "a.ktr", folder: "." } }));
  const loaded = await loadFlow(file);
  expect(loaded.flow.steps[1]).toMatchObject({ type: "kettle", settings: { reasons: ["Why"] } });
  expect(loaded.variables.SHOUT_PASSWORD).toBe("s3cret-Word");
  writeFileSync(join(folder, "a.ktr"), ktr([grid, { ...shout, field: "other" }]));
  expect((await loadFlow(file)).flow.steps[1].type).toBe("placeholder");
  rmSync(join(folder, "a.ktr"));
  expect((await loadFlow(file)).flow.steps[1].type).toBe("placeholder");
});

test("the lines of old and new versions are understood", () => {
  const lines = [];
  const log = new KettleLog("A - B", new Logger(({ level, message }) => lines.push([level, message]), "basic", ""));
  for (const line of [
    "INFO  09-03 10:00:00,123 - A - B.0 - Hello",
    "2024/03/09 10:00:01 - Pan - Start of run.",
    "2024/03/09 10:00:01 - A - B.0 - ERROR (version 9.4, build 0 from 2022 by x) : org.pentaho.di.core.exception.KettleException: ",
    "2024/03/09 10:00:01 - A - B.0 - Two is not allowed",
    "2024/03/09 10:00:01 - A - B.0 - \tat Processor.processRow(Processor.java:7)",
    "2024/03/09 10:00:01 - A - B.0 - Fin (Entrées=1, Sorties=2, Lues=3, Écrites=4, Maj=5, Erreurs=1)",
  ])
    log.take(line);
  expect(lines).toEqual([
    ["basic", "Hello"],
    ["error", "Two is not allowed"],
  ]);
  expect(log.counts).toEqual({ input: 1, output: 2, updated: 5 });
});

describe.skipIf(process.platform === "win32")("with an installation", () => {
  test("a plugin's rows, rejections, counts and lines come back, and its password stays hidden", async () => {
    const kettle = installation(playBack);
    const result = await runTestFlow(withPlugin, { variables: { ...kettle.variables, MARK: "<!>" } });
    expect(result.error).toBeUndefined();
    expect(result.rows("Shout").map((row) => row.at(-1))).toEqual(["CAFÉ!<é", "TEA!<é"]);
    expect(result.rows("Bad")).toEqual([[null, 2, "Nothing to shout", "SHOUT01"]]);
    expect(result.metrics.find(({ step }) => step === "Shout")).toMatchObject({ written: 2, rejected: 1, output: 2 });
    expect(result.log).toContain("Shout: Signed in with ••••");
    expect(kettle.read("generated")).toContain("<password>s3cret-Word</password>");
    expect(kettle.read("generated")).toMatch(/<name>MARK<\/name>\s*<default_value>&lt;!&gt;</);
    expect(kettle.read("calls")).not.toContain("s3cret");
    expect(existsSync(kettle.workFolder())).toBe(false);
  });

  test("rows go through `samovar pan`, with a second input, a connection and a variable", async () => {
    const lookUp = { key: { name: "word", field: "word" }, value: { name: "n", rename: "n", type: "Integer" } };
    const step = { name: "Step", type: "StreamLookup", from: "Extra", lookup: lookUp };
    const kettle = installation(`"${process.execPath}" "${commandLine}" pan "$@"`);
    const common = { onError: undefined };
    const fields = [{ name: "word" }, { name: "at", type: "instant" }, { name: "n", type: "integer" }];
    const joined = await runStep(
      "kettle",
      { originalType: "StreamLookup", xml: xml({ step }), sources: ["Extra"], fields },
      {
        variables: kettle.variables,
        common,
        input: {
          fields: { word: "text", at: "instant" },
          rows: [
            ["tea", "2024-03-09T10:00:00.123Z"],
            ["x", null],
          ],
        },
        sideInputs: { "from Extra": { fields: { word: "text", n: "integer" }, rows: [["tea", 7]] } },
      },
    );
    expect(joined.error).toBeUndefined();
    expect(joined.rows).toEqual([
      ["tea", "2024-03-09T10:00:00.123Z", 7],
      ["x", null, null],
    ]);

    const query = {
      name: "Step",
      type: "TableInput",
      connection: "db",
      sql: "select '${MARK}' as v",
      variables_active: "Y",
    };
    const connections = xml({ connection: { name: "db", type: "SQLITE", database: "elsewhere/old.sqlite" } });
    const settings = { originalType: "TableInput", xml: xml({ step: query }), connections, fields: [{ name: "v" }] };
    const options = { variables: { ...kettle.variables, MARK: "é&" }, files: { "db.sqlite": "" }, common };
    expect((await runStep("kettle", settings, options)).rows).toEqual([["é&"]]);
  });

  const settings = { originalType: "Shout", xml: xml({ step: { name: "Step", type: "Shout" } }) };

  test("a preview runs it only when asked", async () => {
    const kettle = installation(playBack);
    const options = { variables: kettle.variables, preview: true, input: { fields: { word: "text" }, rows: [["a"]] } };
    expect((await runStep("kettle", settings, options)).rows[0][0]).toBe("a");
    expect(kettle.read("generated")).toBe("");
    expect((await runStep("kettle", { ...settings, inPreviews: true }, options)).rows).toHaveLength(2);
  });

  test.for([
    ['echo "2024/03/09 10:00:00 - Step.0 - ERROR (version 9) : No server"; exit 1', "status 1. No server"],
    ["true", "Kettle ended without doing its work"],
  ])("a fault in Kettle fails the step: %#", async ([work, message]) => {
    const { error } = await runStep("kettle", settings, { variables: installation(work).variables });
    expect(error.message).toContain(message);
  });

  test("other fields than were expected are a fault only where a hop takes them", async () => {
    const options = { variables: installation(playBack).variables };
    const { flow } = flowAround("kettle", { ...settings, fields: [{ name: "word" }] }, {});
    expect((await runTestFlow(flow, options)).rows("Step")).toEqual([["café"], ["tea"]]);
    flow.steps.push({ name: "Next", type: "dummy", settings: {} });
    flow.hops.push({ from: "Step", to: "Next" });
    expect((await runTestFlow(flow, options)).error.message).toContain("Kettle gave other fields (word, n,");
  });

  const waiting = 'echo $$ > "$here/pid"; exec sleep 600';
  const isGone = (pid) => expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH");
  const started = (kettle) => vi.waitUntil(() => kettle.read("pid"), { timeout: 60_000 });

  test("Stop ends it", async () => {
    const kettle = installation(waiting);
    const onRun = (run) => void started(kettle).then(() => run.stop());
    await runStep("kettle", settings, { variables: kettle.variables, onRun });
    isGone(kettle.read("pid"));
    expect(existsSync(kettle.workFolder())).toBe(false);
  });

  test("its files do not outlive a Samovar that is killed", async () => {
    const kettle = installation(waiting);
    const cwd = scratch({ "a.ktr": withPlugin });
    const child = spawn(process.execPath, [commandLine, "run", "a.ktr"], {
      cwd,
      env: { ...process.env, ...kettle.variables },
    });
    await started(kettle);
    expect(existsSync(kettle.workFolder())).toBe(true);
    child.kill("SIGKILL");
    await vi.waitUntil(() => !existsSync(kettle.workFolder()), { timeout: 60_000 });
  });

  test("an entry hands back its answer, variables and rows, and a job is refused beforehand without a Kettle", () => {
    const kettle = installation(`cp "${fixtures}/output-0.cube" left.cube; echo "variable SEEN old" > before.txt
      printf 'variable SEEN caf%%C3%%A9\\noutcome success true\\noutcome errors 0\\n' > after.txt`);
    const show = { name: "Show", type: "EVAL", script: 'rows.length == 2 && parent_job.getVariable("SEEN") == "café"' };
    const cwd = scratch({
      "a.kjb": kjb([
        { name: "Ping", type: "VENDOR_PING" },
        show,
        { name: "Done", type: "WRITE_TO_LOG", loglevel: "Basic", logmessage: "All seen" },
      ]),
      "b.kjb": kjb([{ name: "Child", type: "JOB", filename: "a.kjb" }]),
    });
    expect(samovar(["kitchen", "-file=b.kjb"], { cwd, env: kettle.variables }).stdout).toContain("All seen");
    expect(kettle.read("generated")).toContain("<type>VENDOR_PING</type>");
    expect(samovar(["run", "b.kjb"], { cwd }).stderr).toMatch(/"Ping" in a\.kjb.*SAMOVAR_KETTLE/);
  });
});
