import type { Field } from "../../../shared/fields.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { isCode } from "../../data/codes.ts";
import type { SpellingConventions } from "../../data/spelling.ts";
import type { Exactness } from "./arithmetic.ts";
import type { Trait } from "./built-in.ts";
import { carriedVariables } from "./carried.ts";
import { codeVariable } from "./code-variables.ts";
import { statusVariables } from "./globals.ts";
import type { DialectName, ScriptLibrary } from "./language.ts";
import { builtIns } from "./reference.ts";
import { outerVariables, rewrite } from "./rewrite.ts";
import { calculates } from "./rewrite-arithmetic.ts";
import type { Node, ParsedScript, Reference } from "./syntax.ts";
import { eachNode, isFunction } from "./syntax.ts";

export interface Source extends ParsedScript {
  role: "row" | "start" | "end" | "library";
  /** For messages: `Start script`, or a library's name. */
  title: string;
  setting: SettingPath;
}

/** A step's scripts, ready to run. It is plain data, so it can be sent to a thread. */
export interface Program {
  scripts: (Pick<Source, "role" | "title"> & { code: string })[];
  input: Field[];
  output: Field[];
  /** The positions of the incoming fields that scripts can reach. A batch is given with these columns alone. */
  columns: number[];
  /** Variables that each row sets from a column. */
  loads: { name: string; column: number; code?: ReturnType<typeof codeVariable> }[];
  /** Variables that each row stores in an output field. */
  stores: { name: string; field: number }[];
  /** Names that stand in the scripts as variables, and so may stand in generated code. */
  variables: string[];
  /** Variables that nothing needs once the row is done. They are faster than the others. */
  locals: string[];
  /** Variables that exist before the row script has run. */
  declared: string[];
  /** Functions of the row script that the other scripts call. */
  exported: string[];
  hasRowArray: boolean;
  /** Without it, the scripts have JavaScript's own arithmetic. */
  exactness?: Exactness;
  compatibility: boolean;
  dialect: DialectName;
  conventions: SpellingConventions;
  preview: boolean;
  batchRows: number;
  names: { step: string; flow: string };
}

type Given = Omit<
  Program,
  "scripts" | "columns" | "loads" | "variables" | "locals" | "declared" | "exported" | "hasRowArray"
>;

/** Names through which a script can reach variables that it does not spell out. */
const OPEN_DOORS = ["eval", "Function", "globalThis"];
const ENDINGS = ["ABORT_TRANSFORMATION", "ABORT_PIPELINE"];

export const namesIn = (sources: ParsedScript[], writes?: boolean) =>
  new Set(
    sources.flatMap(({ references }) =>
      references.filter((each) => !writes || each.writes).map(({ node }) => node.name),
    ),
  );

function has(sources: ParsedScript[], test: (node: Node, ancestors: Node[]) => boolean): boolean {
  let found = false;
  for (const { program } of sources) eachNode(program, (node, ancestors) => (found ||= test(node, ancestors)));
  return found;
}

const rootOf = (node: Node): Node => (node.type === "MemberExpression" ? rootOf(node.object) : node);

/** Whether the script stores something on an object that is not its own, as in `Math.seen = 1`. */
function storesOutside(row: Source, own: Set<string>): boolean {
  const foreign = new Set<Node>(row.references.filter(({ node }) => !own.has(node.name)).map(({ node }) => node));
  return has([row], (node) => {
    const target =
      node.type === "AssignmentExpression" ? node.left : node.type === "UpdateExpression" ? node.argument : undefined;
    return target?.type === "MemberExpression" && foreign.has(rootOf(target));
  });
}

function exactnessOf(fields: Field[], sources: Source[], floats: Set<Node>): Exactness | undefined {
  if (fields.some(({ type }) => type === "decimal")) return "decimals";
  const mayOverflow = fields.some(({ type }) => type === "integer") && has(sources, (node) => calculates(node, floats));
  return mayOverflow ? "integers" : undefined;
}

/** Works out what the scripts need and keep. `sources` has the row script first. */
export function buildProgram(sources: Source[], given: Given, library: ScriptLibrary) {
  const { input, stores, compatibility } = given;
  const [row, ...others] = sources;
  const named = namesIn(sources);
  const written = namesIn(sources, true);
  const elsewhere = namesIn(others);
  const references = sources.flatMap((source) => source.references);
  const isCall = ({ node, ancestors }: Reference) => Reflect.get(ancestors.at(-1)!, "callee") === node;
  const isCalled = (name: string) => references.some((each) => each.node.name === name && isCall(each));
  // A field called `year` does not hide that function from a script which only calls it.
  const fieldNames = input
    .map(({ name }) => name)
    .filter((name) => !named.has(name) || references.some((each) => each.node.name === name && !isCall(each)));
  const used = builtIns.filter(
    ({ name }) => named.has(name) && (isCalled(name) || !(written.has(name) || fieldNames.includes(name))),
  );
  const uses = (trait: Trait) => used.some(({ traits }) => traits.includes(trait));
  const evaluates = uses("loads") || OPEN_DOORS.some((name) => named.has(name));
  const open =
    evaluates ||
    has(
      sources,
      (node, ancestors) =>
        node.type === "WithStatement" || (node.type === "ThisExpression" && !ancestors.some(isFunction)),
    );

  const hasRowArray = named.has("row") && !written.has("row") && !fieldNames.includes("row");
  const isLoaded = (name: string) =>
    fieldNames.includes(name) && (open || named.has(name) || stores.some((store) => store.name === name));
  const columns = [...input.keys()].filter(
    (index) => hasRowArray || evaluates || uses("wholeRow") || isLoaded(input[index].name),
  );
  const loads = columns
    .map((index, column) => ({ name: input[index].name, column }))
    .filter(({ name }) => isLoaded(name))
    .map((load) =>
      isCode(input[columns[load.column]]) ? { ...load, code: codeVariable(load.name, references, input) } : load,
    );

  const results = [...stores.map(({ name }) => name), ...statusVariables];
  const carried = carriedVariables(row, fieldNames, results);
  const functions = row.program.body.flatMap((node) => (node.type === "FunctionDeclaration" ? [node.id.name] : []));
  const own = new Set([...namesIn([row], true), ...fieldNames.filter((name) => named.has(name))]);
  const locals = open ? [] : [...own].filter((name) => !carried.has(name) && !elsewhere.has(name));
  const wrappedText = compatibility || library.wrappingNames.some((name) => named.has(name));
  const isFloat = (name: string) => !written.has(name) && input.find((each) => each.name === name)?.type === "float";
  const floats = new Set<Node>(references.map(({ node }) => node).filter(({ name }) => isFloat(name)));
  const reached = [...columns.map((index) => input[index]), ...stores.map(({ field }) => given.output[field])];
  const exactness = exactnessOf(named.has("addRow") || named.has("putRow") ? given.output : reached, sources, floats);
  const program: Program = {
    ...given,
    exactness,
    scripts: sources.map((source, number) => ({
      role: source.role,
      title: source.title,
      code: rewrite(source, { number, dropsVar: source === row, wrappedText, floats: exactness && floats }),
    })),
    columns,
    loads,
    variables: [...named],
    locals,
    declared: outerVariables(row).filter((name) => !locals.includes(name)),
    exported: functions.filter((name) => open || elsewhere.has(name)),
    hasRowArray,
  };
  const remembers = carried.size > 0 || open || others.length > 0 || storesOutside(row, new Set([...own, "row"]));
  return {
    program,
    carried,
    /** Scripts may use variables that they do not spell out. */
    open,
    stateless: !remembers && !uses("effect") && !uses("ordered") && !ENDINGS.some((name) => named.has(name)),
    remembers,
    /** It may do what outlasts the run, or run code that cannot be seen from here. */
    mayAct: open || uses("sql") || used.some(({ traits }) => traits.includes("effect") && !traits.includes("variable")),
    waits: uses("waits") || evaluates,
    /** Only a loop, a function that calls itself, or a promise can outlast its row. */
    mayNotEnd:
      named.has("Promise") || has(sources, (node) => /^(For|While|DoWhile)/.test(node.type) || isFunction(node)),
  };
}
