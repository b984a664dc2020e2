import { statusVariables } from "./globals.ts";
import type { Program } from "./program.ts";

/** What the loop calls. It runs up to `position.end`, which a row may lower, and keeps `position.row` current. */
export interface LoopParts {
  position: { row: number; end: number; verdict: unknown };
  /** By the program's `loads` and `stores`. */
  loaders: ((row: number) => unknown)[];
  storers: ((row: number, value: unknown) => void)[];
  names: { loads: string[]; stores: string[] };
  rowArray(): object;
  /** Takes the row's status, and says whether the row goes on. */
  goesOn(status: unknown): boolean;
  /** Keeps what the script changed in the incoming row. */
  keepChanges(): void;
}

export type RowLoop = { run(): void; load(row: number): void };

/**
 * The source of a function from `LoopParts` to a `RowLoop`. The row script starts on its first line. A name enters it
 * only if the parser found it as a variable of the scripts.
 */
export function rowLoopCode({
  scripts,
  loads,
  stores,
  variables,
  locals,
  exported,
  hasRowArray,
  compatibility,
}: Program): string {
  const place = (name: string, list: string, index: number) =>
    variables.includes(name) ? name : `$_global[$_parts.names.${list}[${index}]]`;
  const load = (wanted: (name: string) => boolean) =>
    loads
      .map(({ name }, index) => (wanted(name) ? `${place(name, "loads", index)} = $_load${index}($_row);` : ""))
      .join(" ");
  const constants = [
    ...loads.map((_, index) => `$_load${index} = $_parts.loaders[${index}]`),
    ...stores.map((_, index) => `$_store${index} = $_parts.storers[${index}]`),
    "$_position = $_parts.position",
    "$_global = globalThis",
  ];
  const status = statusVariables.find((name) => variables.includes(name));
  const before = [
    locals.length > 0 ? `var ${locals.join(", ")};` : "",
    load(() => true),
    hasRowArray ? "row = $_parts.rowArray();" : "",
  ];
  const after = [
    "if ($_position.verdict !== undefined) throw $_position.verdict;",
    status ? `if (!$_parts.goesOn(${status})) return;` : "",
    hasRowArray || compatibility ? "$_parts.keepChanges();" : "",
    ...stores.map(({ name }, index) => `$_store${index}($_row, ${place(name, "stores", index)});`),
  ];
  const exports = exported.map((name) => `$_global.${name} = ${name};`).join(" ");
  return `(function ($_parts) { const ${constants.join(", ")}; function $_one($_row) { ${before.join(" ")} { ${exports} ${scripts[0].code}
    ;$_place = 0; ${after.join(" ")} } }
    return {
      run() { for (; $_position.row < $_position.end; $_position.row++) $_one($_position.row); },
      load($_row) { ${load((name) => !locals.includes(name))} ${hasRowArray ? "row = $_parts.rowArray();" : ""} },
    };
  })`;
}
