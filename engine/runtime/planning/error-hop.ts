import type { Field } from "../../../shared/fields.ts";
import { withUniqueNames } from "../../../shared/fields.ts";
import type { Step } from "../../../shared/flow.ts";
import { defaultErrorFields } from "../../../shared/flow.ts";
import type { Failure, RowSource } from "../../../shared/run.ts";
import { SHOWN_CHARACTERS } from "../../../shared/run.ts";
import { redactValue } from "../../base/secrets.ts";
import type { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { columnOf } from "../../data/column.ts";
import { NumberColumn } from "../../data/number-column.ts";
import { stringsToSlices } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import { joinTexts } from "../../data/text-edit.ts";
import type { Value } from "../../data/value.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { PackedFailures } from "./pack-failures.ts";
import { packedFailuresOf, valuesOfFailures } from "./pack-failures.ts";
import type { Rejection } from "./rejections.ts";
import { describeFailures } from "./rejections.ts";

const listed = (parts: (string | undefined)[]) => [...new Set(parts.filter(Boolean))].join(", ") || null;

/** Says where the rows of a run come from. */
export interface Origins {
  sourceOf(origin: number): RowSource | undefined;
  find(origin: number): { position: number } | undefined;
}

type ErrorValue = (failures: Failure[], origin: number, origins: Origins) => Value;

const errorValues: Record<keyof typeof defaultErrorFields, ErrorValue> = {
  count: (failures) => failures.length,
  description: describeFailures,
  field: (failures) =>
    failures.length === 1 ? (failures[0].field ?? null) : listed(failures.map(({ field }) => field)),
  code: (failures) => (failures.length === 1 ? failures[0].code : listed(failures.map(({ code }) => code))),
  source: (_, origin, origins) => origins.sourceOf(origin)?.label ?? null,
  line: (_, origin, origins) => origins.find(origin)?.position || null,
  cell(failures, origin, origins) {
    const letters = new Map(Object.entries(origins.sourceOf(origin)?.letters ?? {}));
    const columns = failures.map(({ field = "" }) => letters.get(field));
    return listed(columns.map((column) => column && column + origins.find(origin)!.position));
  },
};

/** Stands for the value in the description of a kind of failure. */
const VALUE = "\uE000";
/** Printable ASCII that a description shows as it is, on lines. */
const PLAIN_VALUES = /^[ !#-[\]-~\n]*$/;

/** Puts the values between the words of their kinds, unless some value has to be escaped, cut short or hidden. */
function plainDescriptions(packed: PackedFailures): Column | undefined {
  const { kinds, numbers, starts, ends, values } = packed;
  if (!PLAIN_VALUES.test(values) || redactValue(values) !== values) return undefined;
  for (let at = 0; at < starts.length; at++) {
    const lineEnd = values.indexOf("\n", starts[at]);
    if (starts[at] < 0 || ends[at] - starts[at] > SHOWN_CHARACTERS || (lineEnd >= 0 && lineEnd < ends[at]))
      return undefined;
  }
  const words = kinds.map((kind) => describeFailures([{ ...kind, value: VALUE }]).split(VALUE));
  if (words.some((parts) => parts.length !== 2) || kinds.some(({ message }) => message)) return undefined;
  const [before, after] = [0, 1].map(
    (side) =>
      byKind(
        words.map((parts) => parts[side]),
        numbers,
      ).slices,
  );
  return TextColumn.fromSlices(joinTexts([before, valuesOfFailures(packed).slices, after], "skip"));
}

const byKind = (texts: (string | null)[], numbers: Int32Array) =>
  TextColumn.fromSlices(stringsToSlices(texts)).take(numbers);

/** The same as `errorValues`, a column at a time, for rows that have one failure each. */
const wholeColumns: Partial<Record<keyof typeof errorValues, (packed: PackedFailures) => Column | undefined>> = {
  count: ({ sizes }) => new NumberColumn("integer", sizes),
  description: plainDescriptions,
  field: ({ kinds, numbers }) =>
    byKind(
      kinds.map(({ field }) => field ?? null),
      numbers,
    ),
  code: ({ kinds, numbers }) =>
    byKind(
      kinds.map(({ code }) => code),
      numbers,
    ),
};

function errorColumns({ errorFields }: Step) {
  return (["count", "description", "field", "code", "source", "line", "cell"] as const)
    .map((part) => {
      const field: Field = {
        name: errorFields?.[part] ?? defaultErrorFields[part],
        type: part === "count" || part === "line" ? "integer" : "text",
      };
      return { field, value: errorValues[part], whole: wholeColumns[part] };
    })
    .filter(({ field }) => field.name !== "");
}

export function errorHopFields(rejectedFields: Field[], step: Step): Field[] {
  return withUniqueNames([...rejectedFields, ...errorColumns(step).map(({ field }) => field)]);
}

/** What goes down a step's error hop: for some steps, each row once for each of its failures. */
export function sentOn(rejection: Rejection, plan: StepPlan | undefined): Rejection {
  if (plan?.kind !== "stateless" || !plan.rowPerFailure) return rejection;
  const { batch, failures } = rejection;
  const rows = Int32Array.from(failures.flatMap((each, row) => each.map(() => row)));
  return { batch: batch.select(rows), failures: failures.flat().map((failure) => [failure]) };
}

/** The rows with their error fields, as they go down an error hop. */
export function errorHopRows(rejection: Rejection, step: Step, origins: Origins): Batch {
  const { batch } = rejection;
  return batch.append(
    errorColumns(step).map(({ field, value, whole }) => () => {
      const packed = packedFailuresOf(rejection);
      const column = packed.numbers.length === batch.length ? whole?.(packed) : undefined;
      return (
        column ??
        columnOf(
          field.type,
          rejection.failures.map((ofRow, row) => value(ofRow, batch.origins[row], origins)),
        )
      );
    }),
  );
}
