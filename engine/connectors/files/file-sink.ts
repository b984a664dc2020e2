import type { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import type { Reject } from "../../data/value.ts";
import { messageOf } from "../../base/errors.ts";
import { setting } from "../../sdk/settings.ts";
import type { Awaitable, PlanContext, StepPlan, StepRun } from "../../sdk/step.ts";
import type { Part } from "./file-series.ts";
import { fileSeries } from "./file-series.ts";
import type { OutputNameSettings } from "./output-names.ts";
import { outputNames, outputNameSettings } from "./output-names.ts";

const { file: _, ...naming } = outputNameSettings;

/** The settings of a step that writes files, beside `file`. */
export const sinkSettings = {
  ...naming,
  evenIfEmpty: setting.flag("Write the file even if there are no rows", { advanced: true }).default(true),
};

export interface SinkFormat {
  appends?: boolean;
  /** What a file gets of each row. It may run on threads. */
  encode(batch: Batch, reject: Reject): Column[];
  begin(path: string, run: StepRun): Awaitable<Part>;
}

/** The plan of a step that writes its rows to files, and passes them on. */
export function planSink(
  settings: OutputNameSettings & { evenIfEmpty: boolean; resultFiles: boolean },
  format: SinkFormat,
  context: PlanContext,
): StepPlan {
  const names = outputNames(settings, context);
  return {
    kind: "sink",
    fields: context.input,
    whyNoRetry: format.appends ? undefined : "replaces the file",
    preparedOnly: true,
    prepare: (batch, reject) => [names.values(batch, reject) ?? [], format.encode(batch, reject)].flat(),
    open(run) {
      const series = fileSeries(settings, names, (path) => {
        if (settings.resultFiles) run.resultFile(path);
        return format.begin(path, run);
      });
      return {
        async process(batch, _reject, prepared) {
          const named = settings.fileField ? 1 : 0;
          await series.write(batch.with(prepared.slice(named)), named ? prepared[0] : undefined);
          return batch;
        },
        finish: () => series.finish(settings.evenIfEmpty),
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
