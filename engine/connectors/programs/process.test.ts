import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createHost } from "../../compute/script/host.ts";
import { runStep } from "../../testing/run.ts";
import { numbered } from "../../testing/test-steps.ts";
import { isRunning } from "../../base/system/running.ts";
import { runEntry } from "../../testing/jobs.ts";
import { scratch } from "../../testing/scratch.ts";
import { isWindows, runProcess } from "./process.ts";

const awkward = `a  b; echo "$(echo c)" 'd' * \\ %PATH% & é`;
const node = (code, more) =>
  runProcess({
    program: process.execPath,
    arguments: ["-e", code, awkward],
    folder: scratch(),
    signal: new AbortController().signal,
    ...more,
  });

test("an argument arrives as it is, and the status and both outputs come back", async () => {
  expect(
    await node("process.stdout.write(process.argv[1]); process.stderr.write('bad'); process.exitCode = 3"),
  ).toEqual({ exitStatus: 3, output: Buffer.from(awkward), errors: Buffer.from("bad") });
});

test("a program that is missing is named", async () => {
  await expect(node("", { program: "no-such-program-here" })).rejects.toThrow(
    "There is no program no-such-program-here",
  );
});

test("Stop ends a program with what it started", async () => {
  const stop = new AbortController();
  let started;
  const code = `console.log(String(child_process.spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)"]).pid))`;
  await expect(
    node(code, { signal: stop.signal, onLine: (line) => stop.abort((started = Number(line))) }),
  ).rejects.toBeDefined();
  const isZombie = () => process.platform === "linux" && / Z /.test(readFileSync(`/proc/${started}/stat`, "utf8"));
  await expect.poll(() => isRunning(started) && !isZombie()).toBe(false);
});

test.skipIf(isWindows)("a variable is one word of text wherever it stands in a script", async () => {
  const script = [
    "# It's a comment",
    "own=mine",
    `printf '%s\\n' \${V} "<\${V}>" '<\${V}>' \${a.b} \${own} "$1" > out`,
    "cat >> out <<END",
    "it's ${V}",
    "END",
    "echo '${a.b}' >> out",
  ].join("\r\n");
  const { folder } = await runEntry(
    "shell",
    { script, arguments: ["${V}"] },
    { variables: { V: awkward, "a.b": "dotted" } },
  );
  const lines = [awkward, `<${awkward}>`, `<${awkward}>`, "dotted", "mine", awkward, `it's ${awkward}`, "dotted", ""];
  expect(readFileSync(join(folder, "out"), "utf8").split("\n")).toEqual(lines);
});

test("Shell runs once for each result row, until one fails", async () => {
  const settings = {
    program: process.execPath,
    arguments: ["-e", "console.log('got', process.argv[1]); process.exit(+process.argv[2])"],
    rows: "each",
  };
  const { log } = await runEntry("shell", settings, {
    input: {
      fields: { shop: "text", status: "integer" },
      rows: [
        ["a b", 0],
        ["c", 2],
        ["d", 0],
      ],
    },
  });
  expect(log.match(/got .*/g)).toEqual(["got a b", "got c"]);
});

test("no program is told to run Electron as Node", async () => {
  vi.stubEnv("ELECTRON_RUN_AS_NODE", "1");
  onTestFinished(() => vi.unstubAllEnvs());
  const words = ["-p", "process.env.ELECTRON_RUN_AS_NODE"];
  const host = createHost({ environment: { folder: scratch() } }, {});
  expect(await host.execute([process.execPath, ...words])).toBe("undefined\n");
  expect(String((await node("", { arguments: words })).output)).toBe("undefined\n");
});

test("Run program fails a row whose output does not fit the encoding", async () => {
  const settings = {
    program: process.execPath,
    arguments: [{ value: "-e" }, { value: "process.stdout.write(Buffer.from([0x63, 0x82]))" }],
  };
  const run = (more) => runStep("run-program", { ...settings, ...more }, { input: numbered(1) });
  expect((await run()).rejected).toEqual([expect.stringContaining("not valid UTF-8. Set Encoding")]);
  expect((await run({ encoding: "cp850" })).rows).toEqual([[1, "cé"]]);
});

test("a token that a row hands to a program is not in that row's error", async () => {
  const words = ["-e", "console.error('Refused', process.argv[2]); process.exit(1)", "--", "--token"];
  const settings = { program: process.execPath, arguments: [...words.map((value) => ({ value })), { field: "word" }] };
  const input = { fields: { word: "text" }, rows: [["Zq7-made-up"]] };
  expect((await runStep("run-program", settings, { input })).rejected).toEqual([
    expect.stringContaining("Refused ••••"),
  ]);
});
