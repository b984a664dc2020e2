import { join } from "node:path";
import type { Command } from "commander";
import { analyseFlow } from "../../engine/app/design/analyse.ts";
import { messageOf } from "../../engine/base/errors.ts";
import { listFlows } from "../../engine/storage/repositories/find-flow.ts";
import { loadFlow } from "../../engine/app/flows/load-flow.ts";
import { unsetVariables } from "../../engine/app/flows/unset-variables.ts";
import { flowsBelow } from "../../engine/runtime/planning/flows-below.ts";
import { readFlowBytes } from "../../engine/storage/repositories/locate.ts";
import { holdsFlows, openRepository } from "../../engine/storage/repositories/open-repository.ts";
import { referencesOf } from "../../engine/sdk/references.ts";
import { openChild } from "../../engine/runtime/planning/child-flow.ts";
import type { Environment } from "../../engine/sdk/environment/environment.ts";
import { createEnvironment } from "../../engine/sdk/environment/environment.ts";
import { alwaysLook, neverLook } from "../../engine/runtime/planning/plan-step.ts";
import { redact } from "../../engine/base/secrets.ts";
import type { Problem } from "../../shared/analysis.ts";
import type { Flow } from "../../shared/flow.ts";
import { counted } from "../../shared/run-words.ts";
import type { InputFlags } from "../options.ts";
import { EXIT, runInputs, withInputFlags } from "../options.ts";

interface Flags extends InputFlags {
  connect?: boolean;
  json?: boolean;
}

type PlacedProblem = Problem & { file: string; line?: number };

async function flowsIn(path: string): Promise<string[]> {
  if (holdsFlows(path)) return (await listFlows(openRepository(path))).map((flow) => join(path, flow.path));
  await readFlowBytes(path);
  return [path];
}

/** These are only warnings, as a job may write a flow before it runs it, or set the variables in its path. */
async function unopenableChildren(flow: Flow, environment: Environment): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { control, text, at } of await referencesOf(flow)) {
    const path = environment.fill(text);
    if (control !== "flow" || path.includes("${")) continue;
    const [, index, ...setting] = at;
    await openChild(environment, path, {}).catch((error: unknown) =>
      problems.push({
        severity: "warning",
        step: flow.steps[Number(index)].name,
        setting,
        message: redact(messageOf(error)),
      }),
    );
  }
  return problems;
}

/** A flow from Kettle gets variables from the job that runs it, so a setting whose variable has no value yet is no error. */
function excused(problem: Problem, flow: Flow, environment: Environment): Problem {
  const { severity, step, setting } = problem;
  if (!flow.imported || severity !== "error" || !setting) return problem;
  const settings: unknown = flow.steps.find(({ name }) => name === step)?.settings;
  const written = setting.reduce((part, key) => (part as Record<string, unknown> | undefined)?.[key], settings);
  const unset =
    typeof written === "string" &&
    environment.variablesBehind(written).find((name) => !environment.lookUp(name)?.value);
  if (!unset) return problem;
  return {
    ...problem,
    severity: "warning",
    message: `${problem.message}. Whatever runs this flow must set \${${unset}}`,
  };
}

async function check(file: string, flags: Flags): Promise<{ problems: PlacedProblem[]; unknown: number }> {
  try {
    const opened = await loadFlow(file);
    const environment = createEnvironment(opened, runInputs(flags));
    const { problems, steps } = await analyseFlow(opened.flow, environment, flags.connect ? alwaysLook : neverLook);
    const isUntold = ({ step }: Problem) => steps[step!].active && !problems.some((told) => told.step === step);
    problems.push(...(await unopenableChildren(opened.flow, environment)).filter(isUntold));
    const below = await flowsBelow(opened.flow, environment);
    problems.push(...(await unsetVariables([opened.flow, ...below.map(({ flow }) => flow)], environment)));
    const lineOf = ({ step, setting }: Problem) => (step === undefined ? undefined : opened.lineOf?.(step, setting));
    const sound = !problems.some(({ severity }) => severity === "error") && opened.flow.kind === "transformation";
    return {
      problems: problems.map((problem) => ({
        file,
        line: lineOf(problem),
        ...excused(problem, opened.flow, environment),
      })),
      unknown: sound ? Object.values(steps).filter(({ active, kind }) => active && !kind).length : 0,
    };
  } catch (error) {
    return { problems: [{ file, severity: "error", message: redact(messageOf(error)) }], unknown: 0 };
  }
}

const format = ({ file, line, severity, step, message }: PlacedProblem) =>
  [line === undefined ? file : `${file}:${line}`, severity, step, message].filter(Boolean).join(": ");

export default function define(program: Command): void {
  withInputFlags(program.command("check <paths...>").description("list the problems of flows, without running them"))
    .option("--connect", "let sources look at their files and databases, to learn their fields")
    .option("--json", "print the problems as a JSON list")
    .action(async (paths: string[], flags: Flags) => {
      const files = (await Promise.all(paths.map(flowsIn))).flat();
      if (files.length === 0) throw new Error(`There are no flows in ${paths.join(", ")}`);
      const problems: PlacedProblem[] = [];
      let unknown = 0;
      for (const file of files) {
        const checked = await check(file, flags);
        problems.push(...checked.problems);
        unknown += checked.unknown;
      }
      if (flags.json) console.log(JSON.stringify(problems));
      else for (const problem of problems) console.log(format(problem));
      const errors = problems.filter(({ severity }) => severity === "error").length;
      const totals = `${counted(errors, "error")}, ${counted(problems.length - errors, "warning")}`;
      console.error(`${counted(files.length, "flow")} checked: ${totals}`);
      if (unknown > 0) console.error(`The fields of ${counted(unknown, "step")} can be checked only with --connect`);
      process.exitCode = errors > 0 ? EXIT.failure : EXIT.success;
    });
}
