import type { Flow } from "../../../shared/flow.ts";
import type { RowSource } from "../../../shared/run.ts";
import { messageOf } from "../../base/errors.ts";
import { takePlannedTurns } from "../../connectors/databases/sessions/turns.ts";
import { CannotResume } from "../../sdk/markers.ts";
import { positionOf } from "../../sdk/plan-traits.ts";
import type { Json } from "../../sdk/position.ts";
import type { LoadRun, RecordedLoad, SetAsideByRun } from "./load.ts";
import { setAsideBy } from "./load.ts";
import { identifyLoad, whyUndone } from "./identity.ts";
import { openPlace } from "./places.ts";

/** What a load that commits once stores with its rows. It has what the job needs of a load that it does not repeat. */
interface Receipt {
  run: string;
  hash: string;
  sources: RowSource[];
  resultFiles: string[];
  setAside: SetAsideByRun;
}

const NAME = "committed";

/** The steps that write, if one transaction holds all that the flow does, and it would be wrong to do that twice. */
function writersOf({ tasks }: LoadRun) {
  const all = [...tasks.values()];
  const writers = all.filter(({ plan }) => plan.effects);
  const isPlain = writers.every(
    ({ plan: { commitsAtMarkers: writing }, planned }) =>
      writing && "connection" in writing.place && writing.rows === undefined && (planned.step.copies ?? 1) === 1,
  );
  if (!isPlain || all.some(({ plan, planned }) => positionOf(plan) || planned.step.waitFor?.length)) return [];
  const transactions = new Set(writers.map(({ plan }) => plan.commitsAtMarkers!.transaction()));
  return transactions.size === 1 && writers.some(({ plan }) => plan.commitsAtMarkers!.adds) ? writers : [];
}

/**
 * For the transformation of a job's checkpoint, which may be killed after its commit and before the checkpoint is saved.
 * The job's next run asks for the same receipt, and the database says whether the commit was made.
 */
export async function openReceipt(flow: Flow, run: LoadRun): Promise<RecordedLoad | undefined> {
  const { sources, resultFiles, options } = run;
  const { environment, log } = options;
  const { receipt, isOfEarlierRun, removedFrom } = options.inJob!;
  const anyway = environment.data.start?.resume;
  const writers = writersOf(run);
  if (writers.length === 0) {
    if (isOfEarlierRun && !anyway) throw new CannotResume("the flow has changed");
    return undefined;
  }
  const { place } = writers[0].plan.commitsAtMarkers!;
  const subject = `receipt ${receipt}`;
  await takePlannedTurns(environment);
  let opened;
  let found: Receipt | undefined;
  try {
    opened = await openPlace(place, [writers[0].planned.step.name], run);
    found = (await opened.store.read(subject)).get(NAME) as Receipt | undefined;
  } catch (error) {
    if (isOfEarlierRun) throw error;
    // The user may have no right to make the table. A kill just after the commit is then left for them to decide.
    log.detailed(`The load keeps no receipt: ${messageOf(error)}`);
    return undefined;
  }
  const { store } = opened;
  const { hash } = await identifyLoad(flow, [], environment);
  const reason = found && (found.hash === hash ? whyUndone(removedFrom, flow, environment) : "the flow has changed");
  if (reason && !anyway) throw new CannotResume(reason);
  if (found) {
    log.write("minimal", "The last run committed this load, so it is not repeated");
    for (const source of found.sources) sources.base(source);
    for (const file of found.resultFiles) resultFiles.add(file);
  }
  const storedBy = found?.run ?? environment.run!.lineage.at(-1)!;
  return {
    isDone: found !== undefined,
    async beforeLastCommit() {
      // What a flow hands to its job can only be had by running it.
      if (environment.resultRows || environment.assigned.size > 0) return;
      environment.commits.cover = { receipt };
      if (found)
        return environment.commits.attempt(
          writers.flatMap(({ plan }) => plan.commitsAtMarkers!.adds ?? []),
          () => {},
        );
      const files = sources.list.filter(({ file }) => file !== undefined);
      const stored: Receipt = {
        run: storedBy,
        hash,
        sources: files,
        resultFiles: [...resultFiles],
        setAside: setAsideBy(run.tasks.keys(), run),
      };
      store.stage(subject, NAME, stored as unknown as Json);
    },
    committed: async () => ({ places: [place], subject, name: NAME, runs: [storedBy], setAside: found?.setAside }),
  };
}
