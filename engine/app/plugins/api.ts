// What a step or entry is written with. A plugin is handed all of it, and the library exports it.
export { z } from "zod";
export type { Field, FieldType, JsonValue } from "../../../shared/fields.ts";
export type { Failure } from "../../../shared/run.ts";
export { Batch, originRange } from "../../data/batch.ts";
export type { Column } from "../../data/column.ts";
export { columnOf, constantColumn, valuesOf } from "../../data/column.ts";
export { batchToRecords, fromJson, toJson } from "../../data/json.ts";
export type { Reject, Value } from "../../data/value.ts";
export { SettingError } from "../../base/errors.ts";
export type { EntryContext, EntryDefinition } from "../../sdk/entry.ts";
export { defineEntry } from "../../sdk/entry.ts";
export type { MappedStep, MappingContext, StepMapping } from "../../kettle/mapping/mapping.ts";
export { setting } from "../../sdk/settings.ts";
export type { PlanContext, Runner, StepDefinition, StepPlan, StepRun } from "../../sdk/step.ts";
export { defineStep } from "../../sdk/step.ts";
