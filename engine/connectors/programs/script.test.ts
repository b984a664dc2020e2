// Windows is stood in for here: these check what cmd would be given, and run nothing.
import { expect, test } from "vitest";
import { inheritedEnvironment } from "./inherited-environment.ts";
import { prepareScript } from "./script.ts";

const windows = { platform: "win32", env: { TEMP: "C:\\Temp", Path: "C:\\Windows", ELECTRON_RUN_AS_NODE: "1" } };

/** The script's own lines, with each `!NAME!` shown as `<its value>`. */
function batch(script, command) {
  const { content, variables } = prepareScript(script, { arguments: [], ...command }, windows);
  const seen = Object.entries(inheritedEnvironment(variables, windows));
  const valueOf = (name) => seen.find(([each]) => each.toUpperCase() === name.toUpperCase())?.[1];
  return content
    .replace(/!(\w+)!/g, (whole, name) => (valueOf(name) === undefined ? whole : `<${valueOf(name)}>`))
    .split("\r\n")
    .slice(2);
}

test("on Windows a flow's variable takes the place of the system's in any case, but leaves the path", () => {
  expect(inheritedEnvironment({ temp: "21", path: "data" }, windows)).toEqual({ temp: "21", Path: "C:\\Windows" });
  expect(inheritedEnvironment({ PATH: "tools" }, windows)).toEqual({ TEMP: "C:\\Temp", PATH: "tools" });
  expect(inheritedEnvironment({ temp: "21" }, { ...windows, platform: "linux" })).toMatchObject({
    temp: "21",
    TEMP: "C:\\Temp",
  });
});

test("each variable and argument has its own value in a batch file, and none is in its text", () => {
  const command = { variables: { temp: "21", path: "data", day: "a & b", DAY: "c" }, arguments: ["x!y"] };
  expect(batch("echo ${temp} ${path} ${day} ${DAY} ${1} ${2} ${Path} ${other}", command)).toEqual([
    "setlocal EnableDelayedExpansion",
    "echo <21> <data> <a & b> <c> <x!y> <> <C:\\Windows> ${other}",
  ]);
  expect(prepareScript("echo ${day} ${1}", command, windows).content).not.toMatch(/a & b|x!y/);
});

test("a batch file's own ! and ^ survive beside variables", () => {
  const command = { variables: { V: "v" } };
  expect(batch('echo Done! ${V} "a^b!" 2^^3 ^& more!\necho 2^^3', command).slice(1)).toEqual([
    'echo Done<!> <v> "a<^>b<!>" 2<^>3 ^& more<!>',
    "echo 2^^3",
  ]);
  expect(batch("echo Done!", command)).toEqual(["echo Done!"]);
  expect(batch("setlocal enabledelayedexpansion\necho !count! ${V}", command).at(-1)).toBe("echo !count! <v>");
});

test("a batch file turns to UTF-8 before its first own line", () => {
  const { name, content } = prepareScript("echo é", { arguments: [] }, windows);
  expect([name, content]).toEqual([
    "script.cmd",
    expect.stringMatching(/^@echo off\r\n.*chcp\.com" 65001 >nul\r\necho é$/),
  ]);
});
