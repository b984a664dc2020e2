import type { Table } from "../../../../shared/fields.ts";
import { batchFromJson, batchToJson } from "../../../data/json.ts";
import type { Fingerprint, RowSet, SetVariable, Branch, BranchState } from "../branch.ts";
import { latestVariables } from "../branch.ts";
import type { Finished } from "../../../sdk/environment/commits.ts";
import { finishedWithin, placeKey } from "../../../sdk/environment/commits.ts";

interface SavedBranch {
  /** As JSON, with each set of rows replaced by its serial. */
  state: unknown;
  first?: string;
  branches?: SavedBranch[];
}

/** One job at its last checkpoint, as plain JSON. Those of its nested jobs are inside it. */
export interface SavedJob {
  root: SavedBranch;
  rowSets: Record<number, Table>;
  serial: number;
  /** The variables that its entries have set. One that feeds a password has no value. */
  variables: SetVariable[];
  /** All that will be skipped, in nested jobs too. */
  done: Fingerprint[];
  /** The places whose commits it covers, in nested jobs too. */
  finished?: Finished;
}

/** The entries of one file that will not run again. */
export const skippedEntries = ({ done }: SavedJob, file: string) => [
  ...new Set(done.flatMap((print) => (print.file === file ? (print.entry ?? []) : []))),
];

const tables = new WeakMap<RowSet, Table>();

function tableOf(rows: RowSet): Table {
  if (!tables.has(rows))
    tables.set(rows, { fields: rows.fields, rows: rows.batches.flatMap((batch) => batchToJson(batch, rows.fields)) });
  return tables.get(rows)!;
}

/** Copies a state with the value under each `rows` key changed. What nested jobs saved is left as it is. */
function mapRows(value: unknown, change: (rows: never) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapRows(item, change));
  if (typeof value !== "object" || value === null) return value;
  const mapped = (key: string, item: unknown) =>
    key === "inner" ? item : key === "rows" ? change(item as never) : mapRows(item, change);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapped(key, item)]));
}

export function saveBranches(root: Branch): Omit<SavedJob, "serial"> {
  const rowSets: SavedJob["rowSets"] = {};
  const done: Fingerprint[] = [];
  const variables: SetVariable[] = [];
  const finished: Finished = {};
  const note = (rows: RowSet) => {
    rowSets[rows.serial] = tableOf(rows);
    return rows.serial;
  };
  function save({ durable: { state, branches }, first }: Branch): SavedBranch {
    const nested = [...state.stack, ...state.failed].flatMap(
      ({ inner }) => Object.values(inner?.jobs ?? {}) as SavedJob[],
    );
    done.push(...Object.values(state.done), ...nested.flatMap((job) => job.done));
    Object.assign(finished, state.finished);
    for (const { inner } of [...state.stack, ...state.failed]) {
      for (const [index, job] of Object.entries(inner?.jobs ?? {}))
        Object.assign(finished, finishedWithin(placeKey(inner!.entry, index), (job as SavedJob).finished));
    }
    variables.push(...state.variables);
    return { state: mapRows({ ...state, variables: [] }, note), first, branches: branches?.map(save) };
  }
  return { root: save(root), rowSets, done, finished, variables: latestVariables(variables) };
}

/** The branches as they were, with each failure that no hop took about to be tried again. */
export function restoreBranches({ root, rowSets, variables }: SavedJob): Branch {
  const sets = new Map(
    Object.entries(rowSets).map(([serial, { fields, rows }]): [number, RowSet] => [
      Number(serial),
      { serial: Number(serial), fields, batches: rows.length > 0 ? [batchFromJson(rows, fields)] : [] },
    ]),
  );
  function restore(saved: SavedBranch, parent?: Branch): Branch {
    const was = mapRows(saved.state, (serial: number) => sets.get(serial)) as BranchState;
    const state = {
      ...was,
      stack: [...was.stack, ...was.failed.toReversed()],
      failed: [],
      variables: parent ? [] : variables,
    };
    const restored: Branch = { state, first: saved.first, parent, durable: { state } };
    restored.branches = restored.durable.branches = saved.branches?.map((branch) => restore(branch, restored));
    return restored;
  }
  return restore(root);
}
