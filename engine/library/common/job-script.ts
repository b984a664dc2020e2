import type { Field } from "../../../shared/fields.ts";
import { describeFailure } from "../../../shared/run.ts";
import type { DialectName, ScriptLanguage, ScriptLibrary } from "../../compute/script/language.ts";
import { scriptLanguages } from "../../compute/script/language.ts";
import { batchFromJson, batchToJson } from "../../data/json.ts";
import { remembering } from "../../base/remember.ts";
import { SettingError } from "../../base/errors.ts";
import type { VariableScope } from "../../sdk/environment/environment.ts";
import type { Host, WaitingHost } from "../../compute/script/host.ts";
import { createHost } from "../../compute/script/host.ts";
import { ownThread } from "../../compute/script/own-thread.ts";
import type { Program, Source } from "../../compute/script/program.ts";
import { buildProgram } from "../../compute/script/program.ts";
import { Session } from "../../compute/script/session.ts";
import type { Edit, ParsedScript } from "../../compute/script/syntax.ts";
import { eachNode, edited, isFunction, parseScript, ScriptSyntaxError } from "../../compute/script/syntax.ts";
import type { EntryContext } from "../../sdk/entry.ts";
import { rowTexts } from "../../sdk/result-rows.ts";

const given: Field = { name: "$_given", type: "text" };
const answer: Field = { name: "$_answer", type: "boolean" };

/** A step's parent is its job. For an entry, that is the flow itself. */
const oneLower: Record<VariableScope, VariableScope> = {
  flow: "flow",
  parent: "flow",
  grandparent: "parent",
  root: "root",
};

/** A job that loops comes to the same scripts again and again. */
const KEPT_SCRIPTS = 50;
const parsed = remembering<ParsedScript>(KEPT_SCRIPTS);
const programs = remembering<ReturnType<typeof programOf>>(KEPT_SCRIPTS);

export function parseJobScript(script: string) {
  try {
    return parsed(script, () => parseScript(script));
  } catch (error) {
    throw error instanceof ScriptSyntaxError
      ? new SettingError("script", `Script ${error.message}`, error.range)
      : error;
  }
}

/** The script, with each of its own statements leaving its value as the answer so far. */
function answering(script: string): Source {
  const edits: Edit[] = [];
  eachNode(parseJobScript(script).program, (node, ancestors) => {
    if (node.type !== "ExpressionStatement" || ancestors.some(isFunction)) return;
    const end = script[node.end - 1] === ";" ? node.end - 1 : node.end;
    edits.push([node.start, node.start, "$_answer = !!("], [end, end, ")"]);
  });
  return { ...parseScript(edited(script, edits)), role: "row", title: "Script", setting: ["script"] };
}

function factsOf({ results, previous, environment }: EntryContext, withRows: boolean): string {
  const rows = { ...results, batches: withRows ? results.batches : [] };
  return JSON.stringify({
    ...previous,
    names: rows.fields.map(({ name }) => name),
    values: rows.batches.flatMap((batch) => batchToJson(batch, rows.fields)),
    texts: withRows ? [...rowTexts(rows, environment.conventions)] : [],
    files: results.files,
    job: environment.data.flow.name,
    isWindows: process.platform === "win32",
  });
}

function programOf(script: string, place: Pick<Program, "dialect" | "conventions" | "names">, library: ScriptLibrary) {
  const own = answering(script);
  const prelude: Source = {
    ...parseJobScript(library.jobObjects),
    role: "start",
    title: "The job's objects",
    setting: [],
  };
  const surroundings = {
    input: [given],
    output: [given, answer],
    stores: [{ name: answer.name, field: 1 }],
    compatibility: false,
    preview: false,
    batchRows: 1,
    ...place,
  };
  const { waits, mayNotEnd, remembers } = buildProgram([own], surroundings, library);
  const { program } = buildProgram([own, prelude], surroundings, library);
  return { program, needsThread: waits || mayNotEnd, remembers };
}

interface Realm {
  key: string;
  session: Session;
  restart(): void;
  host: Host;
}

/** By job and entry, the realm of the last visit. Making one takes far longer than a short script does. */
const realms = new WeakMap<object, Map<string, Realm>>();

/** For a script that keeps nothing from one visit to the next. */
function keptSession(key: string, program: Program, host: Host, language: ScriptLanguage, context: EntryContext) {
  const job = context.environment.run ?? context.environment;
  const ofJob = realms.get(job) ?? new Map<string, Realm>();
  realms.set(job, ofJob);
  const kept = ofJob.get(context.name);
  if (kept?.key === key) {
    Object.assign(kept.host, host);
    kept.restart();
    return kept.session;
  }
  const session = new Session(program, host as unknown as WaitingHost, language);
  ofJob.set(context.name, { key, session, restart: session.restarter(), host });
  return session;
}

/** Whether the value of the script's last statement is true. */
export async function runJobScript(script: string, dialect: DialectName, context: EntryContext): Promise<boolean> {
  const { environment, signal } = context;
  const language = await scriptLanguages.get().load(dialect);
  const names = { step: context.name, flow: environment.data.flow.name };
  const place = { dialect, conventions: environment.conventions, names };
  const built = programs(`${dialect} ${script}`, () => programOf(script, place, language.library));
  const program = { ...built.program, ...place };
  const host: Host = {
    ...createHost({ environment, preview: false }, context),
    setVariable: (name, value, scope) => environment.set(name, value, oneLower[scope]),
  };
  const batch = batchFromJson([[factsOf(context, /rows/i.test(script))]], [given]);
  const thread = built.needsThread || context.deadline !== undefined ? ownThread(program, host, signal) : undefined;
  const session = () =>
    built.remembers
      ? new Session(program, host as unknown as WaitingHost, language)
      : keptSession(JSON.stringify([script, place]), program, host, language, context);
  try {
    const { failures, fields, columns } = await (thread?.run(batch) ?? session().process(batch.columns, 1));
    if (failures.length > 0) throw new Error(describeFailure(failures[0][1]));
    return columns[fields.indexOf(1)].get(0) === true;
  } finally {
    await thread?.close();
    await host.close();
  }
}
