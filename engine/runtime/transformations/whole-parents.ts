// A parent and its children go to their tables by separate hops, so a step that fails one of them cannot hold back the others.
// The run is then rolled back and made again, and their reader sets the parent aside whole.
import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { MAY_BE_OLDER } from "../../../shared/rejects.ts";
import type { Failure } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { batchToJson } from "../../data/json.ts";
import { packBatch, unpackBatch } from "../../data/pack.ts";
import type { KeyNames, ParentWatch } from "../../sdk/step-run.ts";
import { PART_FAILED } from "../../sdk/step-run.ts";
import type { PlannedStep } from "../planning/plan.ts";
import type { Rejection } from "../planning/rejections.ts";
import { describeFailures } from "../planning/rejections.ts";

/** What the passes of a run have found: by reader and key, the failures of its first, second or later parent with that key. */
export type FailedParents = Map<string, Map<string, Map<number, Failure>>>;

export const WOULD_SPLIT =
  "To set that aside would load a parent without all its children, or children without their parent, and this run cannot " +
  "be undone and made again without them. Mend the row in its source, or give the step an error hop";

interface Reader {
  /** The later steps that set rows aside, each with the output that leads to it. */
  steps: Map<string, string>;
  keyNames?: KeyNames;
  given: { origins: Float64Array; keys: string[] }[];
  /** By origin, which the parents on one line share, and by key if the failed row still has it. */
  failures: Map<number, Map<string | undefined, Failure>>;
}

/** The steps that could set aside a part of a parent. There are none unless several of the reader's outputs lead to tables. */
function splitters({ plan, outgoing }: PlannedStep, steps: PlannedStep[]): [step: string, output: string][] {
  if (!plan?.linkFields) return [];
  const links = steps.flatMap((each) => each.outgoing).filter(({ output }) => output !== REJECTED);
  const from = (start: string) => {
    const later = reachable(links, start, "downstream");
    return steps.filter(({ step }) => step.name === start || later.has(step.name));
  };
  const written = outgoing.filter(
    ({ output, to }) => output !== REJECTED && from(to).some((each) => each.plan?.writes),
  );
  if (new Set(written.map(({ output }) => output)).size < 2) return [];
  return written.flatMap(({ to, output }) =>
    from(to)
      .filter(({ step }) => step.onError === "set-aside")
      .map(({ step }): [string, string] => [step.name, output]),
  );
}

function keysOf(rows: Batch, fields: Field[], names: string[]): string[] | undefined {
  const places = names.map((name) => findField(fields, name));
  if (places.includes(-1)) return undefined;
  const columns = places.map((at) => rows.column(at));
  return Array.from(rows.origins, (_, row) => columns.map((column) => column.get(row)).join("\0"));
}

function counter() {
  const counts = new Map<string, number>();
  return (key: string) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key)!;
}

/** Keeps parents and their children together in one pass of a run. */
export class WholeParents {
  readonly #readers = new Map<string, Reader>();
  readonly #failed: FailedParents | undefined;
  readonly #held: (() => void | Promise<void>)[] = [];

  /** Without `failed` the run cannot be made again, and so stops where it would split a parent. */
  constructor(steps: PlannedStep[], failed?: FailedParents) {
    this.#failed = failed;
    for (const planned of steps) {
      const later = new Map(splitters(planned, steps));
      if (later.size > 0) this.#readers.set(planned.step.name, { steps: later, given: [], failures: new Map() });
    }
  }

  watchFor(name: string, keyNames: KeyNames): ParentWatch | undefined {
    const reader = this.#readers.get(name);
    if (!reader || !this.#failed) return undefined;
    reader.keyNames = keyNames;
    const failed = this.#failed.get(name);
    const count = counter();
    return (parents, fields, reject) => {
      const keys = keysOf(parents, fields, keyNames.ofParents)!;
      reader.given.push({ origins: parents.origins, keys });
      for (const [row, key] of keys.entries()) {
        const failure = failed?.get(key)?.get(count(key));
        if (!failure) continue;
        const [values] = batchToJson(parents.slice(row, row + 1), fields);
        const named = keyNames.ofParents.map((name) => `${name} ${String(values[findField(fields, name)])}`);
        reject(row, { ...failure, detail: `${named.join(", ")}, ${failure.detail}` });
      }
    };
  }

  /** Takes note of rows that a step is about to set aside. False if it must stop the run instead. */
  allows(step: string, { batch, failures }: Rejection, fields: Field[]): boolean {
    for (const reader of this.#readers.values()) {
      if (!reader.steps.has(step)) continue;
      const names = reader.keyNames?.[reader.steps.get(step) === MAIN ? "ofParents" : "ofChildren"];
      const keys = names && keysOf(batch, fields, names);
      for (const [row, origin] of batch.origins.entries()) {
        // A retry holds such a row back at all steps.
        if (failures[row].some(({ code }) => code === MAY_BE_OLDER)) continue;
        if (!this.#failed) return false;
        const detail = `at "${step}": ${describeFailures(failures[row])}`;
        const byKey = reader.failures.get(origin) ?? new Map<string | undefined, Failure>();
        byKey.set(keys?.[row], { code: PART_FAILED, reason: "the row or one of its children failed", detail });
        reader.failures.set(origin, byKey);
      }
    }
    return true;
  }

  /** Rejected rows are stored only once it is known that this pass is the last. */
  async store(rejection: Rejection, keep: (rejection: Rejection) => void | Promise<void>): Promise<void> {
    if (this.#readers.size === 0 || !this.#failed) return keep(rejection);
    const packed = packBatch(rejection.batch);
    const { failures } = rejection;
    this.#held.push(() => keep({ batch: unpackBatch(packed), failures }));
  }

  async release(): Promise<void> {
    for (const keep of this.#held.splice(0)) await keep();
  }

  /** Once all steps have ended: notes the parents that were split for the next pass, and gives their failures. */
  findSplit(): Failure[] {
    const found: Failure[] = [];
    for (const [name, { given, failures }] of this.#readers) {
      if (failures.size === 0) continue;
      const byKey = this.#failed!.get(name) ?? new Map<string, Map<number, Failure>>();
      this.#failed!.set(name, byKey);
      const count = counter();
      const known = new Set<string | undefined>(given.flatMap(({ keys }) => keys));
      // A row that has lost its key may be of any parent with its origin.
      const ofAny = new Map(
        [...failures].map(([origin, own]) => [origin, [...own].find(([key]) => !known.has(key))?.[1]]),
      );
      for (const { origins, keys } of given) {
        for (const [row, key] of keys.entries()) {
          const number = count(key);
          const failure = failures.get(origins[row])?.get(key) ?? ofAny.get(origins[row]);
          if (!failure) continue;
          byKey.set(key, (byKey.get(key) ?? new Map<number, Failure>()).set(number, failure));
          found.push(failure);
        }
      }
    }
    return found;
  }
}
