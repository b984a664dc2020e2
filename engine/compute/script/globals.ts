import type { LogLine } from "../../../shared/run.ts";
import { fillVariables } from "../../../shared/variables.ts";
import type { Kit } from "./built-in.ts";
import { FieldValue } from "./compatibility.ts";
import { JavaString } from "./java-strings.ts";
import { javaPackages } from "./java.ts";
import { builtIns } from "./reference.ts";
import { plain } from "./values.ts";

/** What a script may set `trans_Status` to. */
export const statuses = { CONTINUE: 0, SKIP: 1, ABORT: -1, ERROR: -2 };
export const statusVariables = ["trans_Status", "pipeline_Status"];

const statusConstants = Object.fromEntries(
  Object.entries(statuses).flatMap(([name, value]) =>
    ["TRANSFORMATION", "PIPELINE"].map((kind) => [`${name}_${kind}`, value]),
  ),
);

export const stepObjectNames = ["_step_", "_transform_"];

export function stepObject(kit: Pick<Kit, "names" | "host" | "values">) {
  const variable = (name: unknown) => kit.host.variable(String(name));
  const asGiven = (text: unknown) => (kit.values.kettle && text !== null ? new JavaString(text) : text);
  const logAt = (level: LogLine["level"]) => (message: unknown) => kit.host.log(level, String(message));
  return {
    getStepname: () => asGiven(kit.names.step),
    getTransformName: () => asGiven(kit.names.step),
    getCopy: () => 0,
    getVariable: (name: unknown, otherwise: unknown = null) => asGiven(variable(name) ?? otherwise),
    environmentSubstitute: (text: unknown) => asGiven(fillVariables(String(text), variable)),
    logError: logAt("error"),
    logMinimal: logAt("minimal"),
    logBasic: logAt("basic"),
    logDetailed: logAt("detailed"),
    logDebug: logAt("debug"),
  };
}

export const classesIn = (group: object): [string, unknown][] =>
  Object.entries(group).flatMap(([name, member]) => (/^[A-Z]/.test(name) ? [[name, member]] : classesIn(member)));

/** The names that `scriptGlobals` gives, beside the built-in functions. */
export const otherGlobals = [
  ...Object.keys(statusConstants),
  ...statusVariables,
  ...stepObjectNames,
  "_TransformationName_",
  "java",
  "org",
  "Packages",
  "importClass",
  "importPackage",
  "console",
  "row",
];

const argumentOf = (given: unknown) => (given instanceof FieldValue ? given.valueOf() : plain(given));

function builtInFunctions(kit: Kit, preview: boolean) {
  const told = new Set<string>();
  const doNothing = (name: string) => {
    if (!told.has(name)) kit.host.log("minimal", `${name} does nothing in a preview`, true);
    told.add(name);
    return null;
  };
  return builtIns.map((each) => {
    const takesNull = each.traits.includes("takesNull");
    const call = (...given: unknown[]) => {
      for (let at = 0; at < given.length; at++) given[at] = argumentOf(given[at]);
      return takesNull || (given[0] ?? null) !== null ? each.run(kit, ...given) : null;
    };
    return [each.name, preview && each.traits.includes("effect") ? () => doNothing(each.name) : call] as const;
  });
}

/** Everything that a script finds beside JavaScript's own. `scope` is where imported classes go. */
export function scriptGlobals(kit: Kit, preview: boolean, scope: Record<string, unknown>) {
  const logAt =
    (level: "basic" | "error") =>
    (...parts: unknown[]) =>
      kit.host.log(
        level,
        parts.map((part) => (part?.toString() === "[object Object]" ? JSON.stringify(part) : String(part))).join(" "),
      );
  const packages = javaPackages(kit.values, logAt("basic"));
  const bringIn = (classes: [string, unknown][]) => classes.forEach(([name, member]) => (scope[name] ??= member));
  return {
    ...Object.fromEntries(builtInFunctions(kit, preview)),
    ...statusConstants,
    ...Object.fromEntries(statusVariables.map((name) => [name, statuses.CONTINUE])),
    ...Object.fromEntries(stepObjectNames.map((name) => [name, stepObject(kit)])),
    ...packages,
    Packages: packages,
    importPackage: (...groups: object[]) => bringIn(groups.flatMap(classesIn)),
    importClass: (...wanted: unknown[]) => bringIn(classesIn(packages).filter(([, member]) => wanted.includes(member))),
    _TransformationName_: kit.names.flow,
    Date: kit.values.Date,
    console: { log: logAt("basic"), info: logAt("basic"), warn: logAt("basic"), error: logAt("error") },
    $_place: 0,
    $_plain: (given: unknown) => (given instanceof JavaString ? given.valueOf() : given),
  };
}
