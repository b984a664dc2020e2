import type { RenameOutcome } from "../../../../shared/api/renaming.ts";
import type { Flow, Step } from "../../../../shared/flow.ts";
import type { NamePairs } from "../../../../shared/renames.ts";
import { withKeysRenamed } from "../../../../shared/renames.ts";
import { counted } from "../../../../shared/run-words.ts";
import { messageOf } from "../../../base/errors.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import { findChild } from "../../../storage/repositories/called-flow.ts";
import { locate } from "../../../storage/repositories/locate.ts";
import { loadFlow } from "../../flows/load-flow.ts";
import { readAll } from "../../flows/read-all.ts";
import { USE, withTexts } from "../../flows/variable-uses.ts";
import { settingsWith } from "../called-flows.ts";

/** A name in quotes that a script gives a value. */
const ASSIGNMENT = /(?<=\bsetVariable\(\s*["'])[^"']+/g;

function variablesOf(flow: Flow) {
  const used = new Set<string>();
  const assigned = new Set<string>();
  withTexts(flow, (text, path) => {
    for (const name of text.match(USE) ?? []) used.add(name);
    for (const name of text.match(ASSIGNMENT) ?? []) assigned.add(name);
    if (/^variables\.\d+\.name$/.test(path)) assigned.add(text);
    return text;
  });
  return { used, assigned };
}

const givenBy = async (step: Step, { kind }: Flow) =>
  (await settingsWith("parameter", step, kind)).map(({ text }) => text);

/** The file that a step runs, if it runs one. Throws if that is not known before the run. */
async function fileRunBy(step: Step, flow: Flow, environment: Environment): Promise<string | undefined> {
  const [file] = await settingsWith("flow", step, flow.kind);
  return file?.text ? findChild(environment, environment.expand(file.text)) : undefined;
}

/** The variables that the flow which a step runs would take from above, and those that it may set, at any depth. */
async function variablesBelow(step: Step, flow: Flow, environment: Environment, above: string[] = []) {
  const below = { inherited: new Set<string>(), assigned: new Set<string>() };
  const file = await fileRunBy(step, flow, environment);
  if (file === undefined || above.includes(file)) return below;
  const loaded = await loadFlow(file);
  const { used, assigned } = variablesOf(loaded.flow);
  for (const inner of loaded.flow.steps) {
    const deeper = await variablesBelow(inner, loaded.flow, createEnvironment(loaded, {}, environment), [
      ...above,
      file,
    ]);
    for (const name of deeper.inherited) used.add(name);
    for (const name of deeper.assigned) assigned.add(name);
  }
  const declared = Object.keys(loaded.flow.parameters);
  const withheld = [...(await givenBy(step, flow)), ...(step.settings.passParameters === false ? declared : [])];
  return { inherited: new Set([...declared, ...used].filter((name) => !withheld.includes(name))), assigned };
}

/** A saved flow that runs this one and would give it a value under one of the names. */
async function callerWith(names: string[], { data }: Environment): Promise<string | undefined> {
  for await (const { loaded, path } of readAll(locate(data.file).repository)) {
    if (!loaded || loaded.file === data.file) continue;
    const { flow } = loaded;
    for (const step of flow.steps) {
      const called = await Promise.resolve()
        .then(() => fileRunBy(step, flow, createEnvironment(loaded)))
        .catch(() => undefined);
      if (called !== data.file) continue;
      const passed = step.settings.passParameters === false ? [] : Object.keys(flow.parameters);
      const offered = [...(await givenBy(step, flow)), ...passed, ...variablesOf(flow).assigned];
      const name = names.find((each) => offered.includes(each));
      if (name !== undefined) return `${path} runs this flow and gives it "${name}"`;
    }
  }
  return undefined;
}

/** What else has one of the names, in this flow or its project. */
function otherOwner(flow: Flow, names: Map<string, string>, { data }: Environment): string | undefined {
  const { variables, environments = {}, connections } = data.project?.settings ?? {};
  const ofConnections = JSON.stringify(connections ?? {}).match(USE) ?? [];
  const ofProject = [variables, ...Object.values(environments)].flatMap((each) => Object.keys(each ?? {}));
  const { used, assigned } = variablesOf(flow);
  for (const name of [...names].flat()) {
    if (ofProject.includes(name)) return `the project gives "${name}" a value`;
    if (ofConnections.some((each) => each === name)) return `a connection of the project uses "${name}"`;
    if (assigned.has(name)) return `this flow sets the variable "${name}"`;
  }
  const captured = [...names].find(([from, to]) => used.has(from) && used.has(to) && !names.has(to));
  return captured && `this flow already uses a variable "${captured[1]}"`;
}

/**
 * Renames parameters, and their uses. A flow that this one runs, and that inherited a parameter by its
 * old name, is now given it by that name.
 */
export async function renameParameters(flow: Flow, pairs: NamePairs, environment: Environment): Promise<RenameOutcome> {
  const names = new Map(pairs);
  const all = pairs.flat();
  let refusal = otherOwner(flow, names, environment) ?? (await callerWith(all, environment));
  const renamed = withTexts(flow, (text) => text.replaceAll(USE, (name) => names.get(name) ?? name));
  renamed.parameters = withKeysRenamed(renamed.parameters, pairs);
  let callers = 0;
  for (const [index, step] of flow.steps.entries()) {
    try {
      const { inherited, assigned } = await variablesBelow(step, flow, environment);
      const set = all.find((name) => assigned.has(name));
      if (set !== undefined) refusal ??= `the flow that "${step.name}" runs sets the variable "${set}"`;
      const captured = all.find((name) => inherited.has(name) && !names.has(name));
      if (captured !== undefined) refusal ??= `the flow that "${step.name}" runs already uses "${captured}"`;
      const added = pairs.filter(([from]) => inherited.has(from)).map(([name, to]) => ({ name, value: `\${${to}}` }));
      if (added.length === 0) continue;
      const { settings } = renamed.steps[index];
      settings.parameters = [...((settings.parameters as unknown[] | undefined) ?? []), ...added];
      callers++;
    } catch (error) {
      refusal ??= `the flow that "${step.name}" runs may inherit it, and cannot be read. ${messageOf(error)}`;
    }
  }
  const note = `Renamed. The old name is still given to the flows that inherited it, in ${counted(callers, "place")}.`;
  return {
    flow: renamed,
    renames: [{ of: "parameters", names: pairs }],
    refusal,
    note: callers > 0 ? note : undefined,
  };
}
