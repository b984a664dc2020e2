import { hash } from "node:crypto";
import { dirname, relative } from "node:path";
import { rootOf } from "../../../shared/addresses.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { hasNoRows, locateTable } from "../../connectors/databases/connections/catalog.ts";
import type { Session } from "../../connectors/databases/sessions/session.ts";
import { placeOf, sharedSession } from "../../connectors/databases/sessions/shared-sessions.ts";
import { takePlannedTurns } from "../../connectors/databases/sessions/turns.ts";
import { inFolder } from "../../connectors/file-systems/file-systems.ts";
import { waitingFor } from "../../connectors/files/output-file.ts";
import { positionsLeftBehind } from "../../connectors/state/left-behind.ts";
import { StateFile } from "../../connectors/state/state-file.ts";
import { SessionState } from "../../connectors/state/state-table.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Keyed, TableWrite } from "../../sdk/environment/run-scope.ts";
import type { Json, StateStore } from "../../sdk/position.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";

/** A place where the rows of a source end up, and where its position is therefore kept. */
export interface Target {
  /** As in `table orders in "warehouse"`. */
  label: string;
  subject: string;
  store: StateStore;
  /** The steps that write it. */
  steps: string[];
  /** Those of them that only delete from it. */
  deleters: string[];
  /** It gets nothing but rows that have failed. */
  isForRejects?: boolean;
  keyed?: Keyed;
  /** Some step adds rows to it that no Delete has made room for. */
  keepsOldRows?: boolean;
  /** Rows that it is given twice, it holds twice. */
  adds: boolean;
  session?: Session;
  table?: string;
  file?: StateFile;
  /** For a table that should keep the rows that it is given. A missing one is empty. */
  isEmpty?(): Promise<boolean>;
  /** For a table that has rows: by their subjects, the positions of this name in tables that it may have been renamed from. */
  formerPositions?(name: string): Promise<[string, Json][]>;
}

export interface TargetOptions {
  environment: Environment;
  /** Positions are only looked at, so nothing is made or waited for. */
  readOnly?: boolean;
}

type Found = Omit<Target, "steps" | "deleters">;

/** The flow's file, as it is called on every machine. */
export const flowPath = ({ projectFolder, data }: Environment) =>
  relative(projectFolder, data.file).replaceAll("\\", "/");

/** The steps that get the rows of a source, at first or second hand. */
export function stepsAfter({ steps }: FlowPlan, source: string, exceptBy?: string): PlannedStep[] {
  const links = [...steps.values()].flatMap(({ outgoing }) => outgoing).filter(({ output }) => output !== exceptBy);
  return Array.from(reachable(links, source, "downstream"), (name) => steps.get(name)!);
}

/** Whether a Delete gets every row that leads to the rows of `adder`. It does not where a filter sends each some of them. */
function deletesFirst(plan: FlowPlan, source: string, deleter: string, adder: string): boolean {
  const leadsToAdder = (name: string) =>
    name === adder || stepsAfter(plan, name).some(({ step }) => step.name === adder);
  if (leadsToAdder(deleter)) return true;
  return [...plan.steps.values()].some(({ step, outgoing, plan: own }) => {
    const link = outgoing.find(({ to, output }) => to === deleter && output !== REJECTED);
    if (!link) return false;
    if (step.name === source) return link.output === MAIN;
    if (outgoing.some(({ to, output }) => output === link.output && leadsToAdder(to))) return true;
    return (
      own?.kind !== "source" &&
      (own?.rows ?? "keeps") === "keeps" &&
      link.output === MAIN &&
      outgoing.every(({ output }) => [MAIN, REJECTED].includes(output)) &&
      deletesFirst(plan, source, step.name, adder)
    );
  });
}

export async function inDatabase(connection: string, { environment, readOnly }: TargetOptions, table?: string) {
  const session = await sharedSession(connection, environment, { readOnly, mayBeMissing: true });
  const found = table === undefined ? undefined : await session.use((database) => locateTable(database, table));
  const key = `state of ${placeOf(connection, environment)} ${found?.schema}`;
  const open = () => SessionState.open(session, environment, { schema: found?.schema, readOnly });
  return { session, name: found?.name, schema: found?.schema, store: await environment.run!.shared.get(key, open) };
}

async function tableTarget(write: TableWrite, { readOnly }: TargetOptions): Promise<Found> {
  const { connection, environment, table, how } = write;
  const { session, name, schema, store } = await inDatabase(connection, { environment, readOnly }, table);
  const inserts = how !== "changes" || write.creates !== undefined;
  const isEmpty = () => session.use((database) => hasNoRows(database, table));
  async function formerPositions(position: string) {
    if (await isEmpty()) return [];
    return session.use((database) => positionsLeftBehind(database, position, { schema, name: name! }));
  }
  return {
    label: `table ${table} in "${connection}"`,
    subject: `table ${name!.toLowerCase()}`,
    store,
    session,
    table,
    keyed: write.keyed,
    adds: how !== "changes" || table.endsWith("*"),
    isEmpty: inserts && !table.endsWith("*") ? isEmpty : undefined,
    formerPositions: table.endsWith("*") ? undefined : formerPositions,
  };
}

async function inFile(folder: string, name: string, { environment, readOnly }: TargetOptions) {
  const plain = name.replaceAll(/[^\w.-]/g, "_").slice(0, 80);
  const unique = plain === name ? name : `${plain}-${hash("sha256", name).slice(0, 8)}`;
  const place = inFolder(folder, `.${unique}.samovar-state`);
  const scope = environment.run!;
  const open = () => StateFile.open(place, { ...waitingFor(place, scope), readOnly });
  const file = await scope.shared.get(`state in ${place}`, open, (each) => each.close());
  return { file, store: file, subject: "rows", adds: true };
}

/**
 * Files whose names change from run to run are one target. Its position is in the last folder that has no variable or
 * `*` in its name, not counting a variable that starts the path.
 */
async function fileTarget({ step }: PlannedStep, options: TargetOptions): Promise<Found> {
  const { environment } = options;
  const written = (step.settings.file as string | undefined) ?? `* of ${step.name}`;
  const root = rootOf(written);
  const [start, ...rest] = written.slice(root.length).split(/[\\/]/);
  const first = root + start;
  const varying = rest.findIndex((part, index) => /\$\{|\*/.test(part) || index === rest.length - 1);
  const isAlone = rest.length === 0 || first.includes("*");
  const folder = isAlone
    ? dirname(environment.path(environment.expand(first)))
    : environment.path(environment.expand([first, ...rest.slice(0, varying), "."].join("/")));
  const name = isAlone ? written : rest.slice(varying).join("/");
  return { label: `file ${written}`, ...(await inFile(folder, name, options)) };
}

async function targetsOfStep(planned: PlannedStep, options: TargetOptions): Promise<Found[]> {
  const { destination, writes = [] } = planned.plan ?? {};
  if (destination === "files") return [await fileTarget(planned, options)];
  if (typeof destination === "object") {
    const { connection, adds } = destination;
    const { session, store } = await inDatabase(connection, options);
    return [{ label: `statements in "${connection}"`, subject: "statements", store, session, adds }];
  }
  const found: Found[] = [];
  for (const write of writes) if (write !== "unknown") found.push(await tableTarget(write, options));
  return found;
}

/** The targets of a source, once the run has its turn at them. If there is none, a file in the project folder stands in. */
export async function targetsOf(
  plan: FlowPlan,
  { step: source, essence }: { step: string; essence: string },
  options: TargetOptions,
): Promise<Target[]> {
  const { environment, readOnly } = options;
  if (!readOnly) await takePlannedTurns(environment);
  const targets: Target[] = [];
  const adders: [Target, string][] = [];
  const ofGoodRows = stepsAfter(plan, source, REJECTED);
  for (const planned of stepsAfter(plan, source)) {
    for (const found of await targetsOfStep(planned, options)) {
      // A table of failed rows is emptied once they are dealt with.
      const isForRejects = !ofGoodRows.includes(planned);
      if (isForRejects) found.isEmpty = undefined;
      let target = targets.find(({ store, subject }) => store === found.store && subject === found.subject);
      if (!target) targets.push((target = { ...found, isForRejects, steps: [], deleters: [] }));
      target.adds ||= found.adds;
      target.isEmpty ??= found.isEmpty;
      target.isForRejects &&= isForRejects;
      target.steps.push(planned.step.name);
      if (planned.plan!.tableRows === "deletes") target.deleters.push(planned.step.name);
      // A Delete goes first, so its keys say what is replaced.
      if (found.keyed?.onlyDeletes || !target.keyed) target.keyed = found.keyed;
      if (found.adds) adders.push([target, planned.step.name]);
    }
  }
  for (const [target, adder] of adders)
    target.keepsOldRows ||= !target.deleters.some((deleter) => deletesFirst(plan, source, deleter, adder));
  if (targets.length > 0) return targets;
  const own = await inFile(environment.projectFolder, essence, options);
  return [{ ...own, label: "the flow", keepsOldRows: true, steps: [], deleters: [] }];
}
