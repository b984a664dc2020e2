import type { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import type { Reject } from "../../data/value.ts";
import { messageOf } from "../../base/errors.ts";
import { setting } from "../../sdk/settings.ts";
import type { PlanContext, StepPlan, StepRun } from "../../sdk/step.ts";
import { fileKey, statFile } from "../file-systems/file-systems.ts";
import type { PartWriter } from "./file-series.ts";
import { fileSeries } from "./file-series.ts";
import { filesWritten } from "./output-file.ts";
import type { OutputNameSettings } from "./output-names.ts";
import { outputNames, outputNameSettings } from "./output-names.ts";
import { expandWildcards } from "./wildcards.ts";

const { file: _, ...naming } = outputNameSettings;

/** The settings of a step that writes files, beside `file`. */
export const sinkSettings = {
  ...naming,
  evenIfEmpty: setting
    .flag("Write the file even if there are no rows", {
      advanced: true,
      description: "So that a program which expects the file finds one.",
    })
    .default(true),
};

export interface SinkFormat extends PartWriter {
  /** What a file gets of each row. It may run on threads. */
  encode(batch: Batch, reject: Reject): Column[];
  /** Appending its rows in several parts gives the same file as appending them at once. */
  appendsInParts?: boolean;
}

const WHOLE_FILES =
  "writes files whole. Only Text file output can be resumed, where it appends to one file with no footer or last line";

const MOST_NAMED = 3;

/** Files of values that have no rows now are not removed, and may be taken for this run's. */
async function noteOlderFiles(pattern: string, startedAt: number, run: StepRun): Promise<void> {
  const written = await filesWritten(run);
  const older: string[] = [];
  // A folder may take files, and yet not be listed.
  for (const path of await expandWildcards(pattern).catch(() => [])) {
    if (older.length > MOST_NAMED) break;
    const file = written.has(await fileKey(path)) ? undefined : await statFile(path);
    if (file?.regular && file.modified < startedAt) older.push(path);
  }
  const named = older.slice(0, MOST_NAMED).join(", ") + (older.length > MOST_NAMED ? " and more" : "");
  if (named) run.log.basic(`Older files with such names got no rows, and stay as they are: ${named}`);
}

/** The plan of a step that writes its rows to files, and passes them on. */
export function planSink(
  settings: OutputNameSettings & { evenIfEmpty: boolean },
  format: SinkFormat,
  context: PlanContext,
): StepPlan {
  const names = outputNames(settings, context);
  const isOneFile = !settings.fileField && !settings.splitRows && !settings.stamp;
  const file = format.appendsInParts && isOneFile ? () => names.path(undefined, 0) : undefined;
  return {
    kind: "sink",
    ...(file && context.environment.data.flow.resumable
      ? { commitsAtMarkers: { place: { file: file() }, transaction: file, adds: { what: file(), effect: "adds" } } }
      : { whyNoResume: WHOLE_FILES }),
    destination: "files",
    replacesFiles: format.existing !== "append" && !settings.stamp,
    fields: context.input,
    whyNoRetry: format.existing === "append" ? undefined : "replaces the file",
    // A row whose file cannot be written is rejected in `process`.
    preparedOnly: !settings.fileField,
    prepare: (batch, reject) => [names.values(batch, reject) ?? [], format.encode(batch, reject)].flat(),
    async open(run) {
      await names.checkFile();
      let series = fileSeries(settings, names, format, run);
      return {
        async process(batch, reject, prepared) {
          const named = settings.fileField ? 1 : 0;
          await series.write(batch.with(prepared.slice(named)), named ? prepared[0] : undefined, reject);
          return batch;
        },
        async flush() {
          await series.finish(false);
          series = fileSeries(settings, names, format, run);
        },
        async finish() {
          await series.finish(settings.evenIfEmpty);
          if (settings.file && settings.fileField && format.existing === "replace")
            await noteOlderFiles(names.path("*", 0), context.environment.data.startedAt, run);
        },
      };
    },
  };
}

/** The incoming fields that a step writes: those that it lists, or else all. */
export function chosenFields<Choice extends { name: string }>(fields: readonly Choice[], context: PlanContext) {
  if (fields.length === 0) return context.input.map((field, position) => ({ position, field, choice: undefined }));
  return fields.map((choice, index) => {
    const position = context.field(choice.name, ["fields", index, "name"]);
    return { position, field: context.input[position], choice };
  });
}

export function explainWriting(path: string, error: unknown): never {
  const message = messageOf(error);
  throw message.includes(path) ? error : new Error(`Cannot write ${path}: ${message}`, { cause: error });
}
