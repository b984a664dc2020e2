import type { Field } from "../../../../shared/fields.ts";
import { withFixes } from "../../../base/errors.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { fieldAfterReading } from "../../../data/spelling.ts";
import type { Reject } from "../../../data/value.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import type { NestedSettings, Nesting } from "../../formats/records/nesting.ts";
import { listFields } from "../../formats/records/nesting.ts";
import { NO_ROWS } from "../../formats/records/outside-rows.ts";
import { tableOf } from "../../formats/records/raw-table.ts";
import type { RawRecord } from "../../formats/records/record.ts";
import { Malformed } from "../../formats/records/record.ts";
import { recordConverter } from "../../formats/records/typed-records.ts";
import { quoted } from "../../../base/secrets.ts";
import { placeOf, withoutToken } from "../answer.ts";
import type { Answer } from "../paging/page.ts";
import { judgeFaults } from "../../formats/records/retried-faults.ts";

const MAY_LACK = "An answer without items may leave their list out";

/** Reads the items of answers, and makes rows of them: the incoming fields, the items' own, and then `trailing` ones. */
export function itemReader(
  nesting: Nesting<NestedSettings>,
  settings: NestedSettings,
  trailing: Field[],
  { input, conventions, batchRows }: PlanContext,
) {
  const read = { ...settings, fields: [...settings.fields.map(nesting.asRead), ...listFields(nesting, settings)] };
  const detected = settings.detected ?? false;
  const strict = nesting.format(read, detected, false);
  const lenient = nesting.format({ ...read, requirePaths: false }, detected, false);
  const convert = recordConverter(read, conventions);
  const around = (own: Field[]) => [...input, ...own, ...trailing];
  const withOwn = (written: Batch, own: (Column | (() => Column))[]) => {
    const all = [...Array(written.width).keys()];
    return written.with([...all.slice(0, input.length), ...own, ...all.slice(input.length + own.length)]);
  };

  return {
    fields: around(read.fields.map((field) => fieldAfterReading(field, conventions))),
    judgeAgain: judgeFaults(read),
    rejectedFields: around(read.fields.map(({ name }) => ({ name, type: "text" }))),

    async itemsOf(answer: Answer, mayLackList: boolean): Promise<RawRecord[]> {
      if (answer.status === 204) return [];
      const text = withoutToken(answer.text, answer);
      const parts: RawRecord[][] = [];
      try {
        if (!text.trim()) throw new Malformed("items", "it is empty");
        for await (const part of (mayLackList ? lenient : strict).read([text], "")) parts.push(part);
        return parts.flat();
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        const start = `The answer of ${placeOf(answer.url)}`;
        if (!error.message.includes(NO_ROWS))
          throw new Error(`${error.in(start).message}. It reads: ${quoted(text)}`, { cause: error });
        const message = `${start} has no list at ${settings.rows}: ${quoted(text)}. Check "Items", or turn on "${MAY_LACK}"`;
        throw withFixes(new Error(message), [{ label: "Take it for no items", settings: { mayLackItems: true } }]);
      }
    },

    /** `frame` is one row, of the incoming and the trailing fields. */
    *batches(items: RawRecord[], frame: Batch, firstOrigin: number, run: StepRun): Generator<Batch> {
      for (let first = 0; first < items.length; first += batchRows) {
        const some = items.slice(first, first + batchRows);
        const cells = convert.read(tableOf(some, read.fields.length));
        const framing = frame.select(new Int32Array(some.length)).columns;
        const written = Batch.of([], originRange(firstOrigin + first, some.length)).with([
          ...framing.slice(0, input.length),
          ...cells.written,
          ...framing.slice(input.length),
        ]);
        yield withOwn(written, cells.typed(run.rejecter(written)));
      }
    },

    retry: (written: Batch, reject: Reject): Batch => {
      const own = written.with(read.fields.map((_, index) => input.length + index));
      return withOwn(written, convert.retry(own, reject));
    },
  };
}
