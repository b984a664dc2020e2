import { MAIN } from "../../../../shared/flow.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { Batch, Lineage } from "../../../data/batch.ts";
import type { Reject } from "../../../data/value.ts";
import { Marker } from "../../../sdk/markers.ts";
import type { Emitted, PlanContext, Runner, StepPlan, StepRun } from "../../../sdk/step.ts";
import { PART_FAILED } from "../../../sdk/step-run.ts";
import { askFiles } from "../../files/detected-files.ts";
import { detectAction, withDetected } from "../detection/detection.ts";
import { NO_KEY, NO_LIST, planOutputs } from "./child-lists.ts";
import { asListed, splitLists, withChildren } from "./detect-children.ts";
import { readDocuments } from "./documents.ts";
import { LastVersions } from "./last-versions.ts";
import type { NestedSettings, Nesting } from "./nesting.ts";
import { checkChildren, childrenOf, listFields, outputsAbove } from "./nesting.ts";
import { planSource } from "./record-source.ts";

/** Remembers how to reject the rows of batches, and so those of any batch that is made of them. */
function rejecters() {
  const known = new WeakMap<Lineage, Reject>();
  const failures = new WeakMap<Lineage, Set<number>>();
  function hasFailed(lineage: Lineage, row: number): boolean {
    const { parent } = lineage;
    return Boolean(failures.get(lineage)?.has(row) || (parent && hasFailed(parent.lineage, parent.rows[row])));
  }
  function of(lineage: Lineage): Reject {
    const { parent } = lineage;
    return known.get(lineage) ?? ((row, failure) => of(parent!.lineage)(parent!.rows[row], failure));
  }
  function note({ lineage }: Batch, reject: Reject): Reject {
    const failed = failures.get(lineage) ?? new Set<number>();
    failures.set(lineage, failed);
    known.set(lineage, (row, failure) => {
      // A key or list that could not be read is null, which is no second fault.
      if (![NO_KEY, NO_LIST.code].includes(failure.code) || !failed.has(row)) reject(row, failure);
      failed.add(row);
    });
    return of(lineage);
  }
  return { of, note, hasFailed };
}

/**
 * Gives the lists of a plan's rows to child outputs. The rows have the `listFields` after the settings' own, and then
 * `trailing` more fields.
 */
export function withChildOutputs<Settings extends NestedSettings>(
  plan: StepPlan,
  nesting: Nesting<Settings>,
  settings: Settings,
  trailing: number,
  context: PlanContext,
): StepPlan {
  if (settings.children.length === 0) return plan;
  const firstList = plan.fields.length - trailing - childrenOf(settings).length;
  const { part, key, keyNames, ...ports } = planOutputs(nesting, settings, plan.fields, firstList, context);

  async function open(run: StepRun): Promise<Runner> {
    const { of, note, hasFailed } = rejecters();
    const above = (output: string) => outputsAbove(settings, output);
    const outputs = (key.length > 0 && !run.isResumable && run.replacingOutputs?.(above)) || [];
    const replacing = outputs.filter((output) => output !== MAIN);
    if (replacing.length > 0 && run.copies > 1)
      throw new Error(
        `The rows of ${replacing[0]} replace a parent's old ones, so copies could mix two versions. Use one copy`,
      );
    const versions = replacing.length > 0 ? new LastVersions(key, replacing, run) : undefined;
    const runner = await plan.open({ ...run, rejecter: (batch) => note(batch, run.rejecter(batch)) });
    const watch = run.watchParents?.(keyNames);
    async function partsOf(batch: Batch) {
      const parts = await part(batch, of(batch.lineage), replacing);
      watch?.(parts[MAIN], ports.fields, of(batch.lineage));
      return parts;
    }
    async function* parted(emitted: Emitted) {
      for await (const each of emitted as AsyncIterable<Batch | Marker>)
        yield each instanceof Marker ? each : await partsOf(each);
    }
    /** A document in a field fails as a whole, so none of its rows may go before all have been read. */
    async function* together(emitted: Emitted) {
      const all = [];
      for await (const each of parted(emitted)) all.push(each);
      yield* all;
    }
    async function* latest(all: ReturnType<typeof parted>) {
      for await (const each of all) yield versions && !(each instanceof Marker) ? versions.hold(each, hasFailed) : each;
    }
    async function* finish() {
      yield* parted(runner.finish?.() ?? []);
      yield* versions!.release();
    }
    return {
      ...runner,
      ...(versions && { finish }),
      read: runner.read && (() => latest(parted(runner.read!()))),
      pieces:
        runner.pieces && !watch
          ? { ...runner.pieces, read: (index, handoff) => parted(runner.pieces!.read(index, handoff)) }
          : undefined,
      process:
        runner.process &&
        ((batch, reject, prepared) =>
          latest((settings.textField ? together : parted)(runner.process!(batch, note(batch, reject), prepared)))),
      retry: runner.retry && ((batch, reject) => latest(parted([runner.retry!(batch, note(batch, reject)) as Batch]))),
    };
  }
  // A retry meets these again by itself, if they last.
  const judgeAgain: StepPlan["judgeAgain"] = (failure, ...rest) =>
    [PART_FAILED, NO_LIST.code].includes(failure.code) ? undefined : plan.judgeAgain?.(failure, ...rest);
  const nested = { ...ports, open, judgeAgain, setsAside: PART_FAILED };
  // Threads would each see only some of the parents.
  if (plan.kind === "stateless") return { ...plan, ...nested, kind: "ordered", independentRows: true, copies: true };
  return { ...plan, ...nested };
}

/** The settings, with the fields that they leave to detection. */
async function withAllFields<Settings extends NestedSettings>(
  nesting: Nesting<Settings>,
  given: Settings,
  context: PlanContext,
) {
  const detect = withChildren(nesting);
  if (given.fields.length === 0) return withDetected(given, context, detect);
  if (given.children.every(({ fields }) => fields.length > 0)) return given;
  const { found, doubts } = await askFiles(
    given,
    context,
    () => detect(given, context),
    (each) => each.found,
  );
  if (doubts.length > 0) throw withFixes(new SettingError("children", doubts[0].message), doubts[0].fixes);
  return { ...given, children: found.children! };
}

/** The plan of a step that reads documents from files or from a field. */
export async function planDocuments<Settings extends NestedSettings & Parameters<typeof readDocuments>[2]>(
  nesting: Nesting<Settings>,
  given: Settings,
  context: PlanContext,
): Promise<StepPlan> {
  checkChildren(given);
  const settings = await withAllFields(nesting, given, context);
  const detected = given.fields.length === 0;
  const read = { ...settings, fields: [...settings.fields.map(nesting.asRead), ...listFields(nesting, settings)] };
  const format = nesting.format(read, detected, detected && !given.rows);
  // A thread would see only some versions of a parent, and only some of the items that a value is filled from.
  const remembers = settings.children.some(
    ({ fields }) => settings.key.length > 0 || fields.some(({ repeat }) => repeat),
  );
  const pieces = remembers ? undefined : format.inPieces?.(context);
  const plan = planSource(
    { ...read, binaryAsBase64: true },
    { format, pieces, read: (file, run) => readDocuments(file, format, read, context.environment, run.memory) },
    context,
  );
  return withChildOutputs(plan, nesting, settings, settings.fileFields.length, context);
}

/** Detects as a run does, but gives the children as they are saved. */
export const detectToSave =
  <Settings extends NestedSettings>(nesting: Nesting<Settings>) =>
  async (settings: Settings, context: PlanContext) => {
    const detected = await withChildren(nesting)(settings, context);
    const { found } = detected;
    return found.children ? { ...detected, found: { ...found, children: asListed(found.children) } } : detected;
  };

export const documentActions = <Settings extends NestedSettings>(nesting: Nesting<Settings>) => ({
  detect: detectAction(detectToSave(nesting)),
  splitLists: {
    label: "Find lists",
    at: "children",
    run: (settings: Settings, context: PlanContext) => splitLists(nesting, settings, context),
  },
});
