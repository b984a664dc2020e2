import type { Kit } from "./built-in.ts";
import { builtIns } from "./reference.ts";

/** What a script may set `trans_Status` to. */
export const statuses = { CONTINUE: 0, SKIP: 1, ABORT: -1, ERROR: -2 };
export const statusVariables = ["trans_Status", "pipeline_Status"];

const statusConstants = Object.fromEntries(
  Object.entries(statuses).flatMap(([name, value]) =>
    ["TRANSFORMATION", "PIPELINE"].map((kind) => [`${name}_${kind}`, value]),
  ),
);

/** The names that `scriptGlobals` gives, beside the built-in functions. */
export const otherGlobals = [...Object.keys(statusConstants), ...statusVariables, "console", "row"];

function builtInFunctions(kit: Kit, preview: boolean) {
  const told = new Set<string>();
  const doNothing = (name: string) => {
    if (!told.has(name)) kit.host.log("minimal", `${name} does nothing in a preview`, true);
    told.add(name);
    return null;
  };
  return builtIns.map((each) => {
    const forNull = kit.values.dialect.resultsForNull?.[each.name];
    const takesNull = each.traits.includes("takesNull") && forNull === undefined;
    const own = kit.values.dialect.ownFunctions?.[each.name];
    const call = (...given: unknown[]) => {
      for (let at = 0; at < given.length; at++) given[at] = kit.library.argumentOf(given[at]);
      if (!takesNull && (given[0] ?? null) === null) return forNull ?? null;
      return own ? own(...given) : each.run(kit, ...given);
    };
    return [each.name, preview && each.traits.includes("effect") ? () => doNothing(each.name) : call] as const;
  });
}

/** What a script finds beside JavaScript's own and its library's. */
export function scriptGlobals(kit: Kit, preview: boolean) {
  const logAt =
    (level: "basic" | "error") =>
    (...parts: unknown[]) =>
      kit.host.log(
        level,
        parts.map((part) => (part?.toString() === "[object Object]" ? JSON.stringify(part) : String(part))).join(" "),
      );
  return {
    ...Object.fromEntries(builtInFunctions(kit, preview)),
    ...statusConstants,
    ...Object.fromEntries(statusVariables.map((name) => [name, statuses.CONTINUE])),
    Date: kit.values.Date,
    console: { log: logAt("basic"), info: logAt("basic"), warn: logAt("basic"), error: logAt("error") },
    $_place: 0,
    $_plain: kit.library.unwrapText,
  };
}
