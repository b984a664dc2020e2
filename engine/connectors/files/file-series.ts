import type { Failure } from "../../../shared/run.ts";
import { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { asText } from "../../data/column.ts";
import type { Reject } from "../../data/value.ts";
import type { Location } from "../../sdk/file-system.ts";
import type { Awaitable, StepRun } from "../../sdk/step.ts";
import type { OutputNames, OutputNameSettings } from "./output-names.ts";
import type { Publishable } from "./split-output.ts";
import { SplitOutput } from "./split-output.ts";

/** One file that is being written. */
export interface Part {
  add(rows: Batch): Awaitable<void>;
  /** `last` says that no further part of this name follows. Gives the output that the run will commit. */
  end(last: boolean): Awaitable<Publishable>;
}

export interface PartWriter {
  /** What becomes of a file that is there. With "edit", some of it is replaced and the rest is kept. */
  existing: "replace" | "append" | "edit";
  begin(path: Location, run: StepRun, willHaveRows: boolean): Awaitable<Part>;
}

/** The files for one name, of which the last is being written. */
interface Series {
  value: string | undefined;
  parts: number;
  rows: number;
  part?: Part;
  split?: SplitOutput;
}

/** Shares rows out among files, by the field that names them and by their number. */
export function fileSeries(settings: OutputNameSettings, names: OutputNames, writer: PartWriter, run: StepRun) {
  const { splitRows, oldParts = "own" } = settings;
  const most = splitRows || Infinity;
  const byPath = new Map<Location, Series>();
  const byValue = new Map<string | null, Series | Failure>();

  function splitOutput(value: string | undefined): SplitOutput | undefined {
    if (!splitRows || oldParts === "keep" || writer.existing === "append") return undefined;
    const removes = oldParts === "own" && writer.existing === "edit" ? "none" : oldParts;
    const split = new SplitOutput((part) => names.path(value, part), removes, run);
    run.output(split);
    return split;
  }

  /** Values that differ may still name one file, as `a` and `./a` do. */
  function seriesOf(value: string | undefined): Series {
    const path = names.path(value, 0);
    if (!byPath.has(path)) byPath.set(path, { value, parts: 0, rows: 0, split: splitOutput(value) });
    return byPath.get(path)!;
  }

  async function endPart({ part, split }: Series, last: boolean): Promise<void> {
    const output = await part?.end(last);
    if (output) split?.add(output);
  }

  async function nextPart(series: Series, willHaveRows: boolean): Promise<Part> {
    await endPart(series, false);
    series.rows = 0;
    const path = names.path(series.value, series.parts++);
    if (settings.resultFiles) run.resultFile(path);
    return (series.part = await writer.begin(path, run, willHaveRows));
  }

  async function add(series: Series, batch: Batch): Promise<void> {
    for (let first = 0; first < batch.length;) {
      const part = series.part && series.rows < most ? series.part : await nextPart(series, true);
      const rows = batch.slice(first, first + most - series.rows);
      await part.add(rows);
      series.rows += rows.length;
      first += rows.length;
    }
  }

  async function addByValue(batch: Batch, values: readonly (string | null)[], reject: Reject): Promise<void> {
    const groups = new Map<Series, number[]>();
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      let found = byValue.get(value);
      if (!found) {
        found = (await names.failureOf(value)) ?? seriesOf(value!);
        byValue.set(value, found);
      }
      if ("code" in found) reject(row, found);
      else if (!groups.get(found)?.push(row)) groups.set(found, [row]);
    }
    for (const [series, rows] of groups) await add(series, batch.select(Int32Array.from(rows)));
  }

  const only = settings.fileField ? undefined : seriesOf(undefined);
  return {
    /** `values` names the file of each row, where a field does. */
    write: (batch: Batch, values: Column | undefined, reject: Reject) =>
      only ? add(only, batch) : addByValue(batch, asText(values!).strings, reject),
    async finish(evenIfEmpty: boolean): Promise<void> {
      if (only && !only.part && evenIfEmpty) await nextPart(only, false);
      for (const series of byPath.values()) {
        await endPart(series, true);
        // A refusal should come before anything is committed.
        await series.split?.check();
      }
    },
  };
}
