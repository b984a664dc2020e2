import type { StepType } from "../../../shared/analysis.ts";
import type { FlowKind } from "../../../shared/flow.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { takesNames } from "../../../shared/settings.ts";
import { checkpointSettings } from "../../storage/checkpoints/settings.ts";
import { loggingSettings } from "../../sdk/logging-settings.ts";
import { flowFileSchema, reservedSettings } from "../../storage/repositories/flow-file.ts";
import { stepTypes } from "../../sdk/catalog.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import { anyConnectionSchema } from "../../connectors/connections/connection-types.ts";

const VARIABLE = { $ref: "#/definitions/variable" };

const mapValues = <From, To>(values: Record<string, From>, change: (value: From) => To) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, change(value)]));

/** Without the form's hints, and as a file may spell it: text as a number, and anything else as a variable. */
function asWritten(schema: SettingSchema): Record<string, unknown> {
  const { type, title, description, properties, required, items, additionalProperties: others } = schema;
  const about = { title, description, default: schema.default };
  if (schema.anyOf) return { ...about, anyOf: schema.anyOf.map(asWritten) };
  if ("prefixItems" in schema) return { ...about, type, items: schema.prefixItems, additionalItems: false };
  if (takesNames(schema)) return { ...about, anyOf: [{ type, items: asWritten(items!) }, VARIABLE] };
  if (type === "array") return { ...about, type, items: items && asWritten(items) };
  if (type === "object") {
    const additionalProperties = typeof others === "object" ? asWritten(others) : others;
    return {
      ...about,
      type,
      properties: properties && mapValues(properties, asWritten),
      required,
      additionalProperties,
    };
  }
  if (type === undefined) return about;
  if (type === "string" && !schema.enum) return { ...about, type: ["string", "number", "boolean"] };
  return { ...about, anyOf: [{ type, enum: schema.enum, minimum: schema.minimum, maximum: schema.maximum }, VARIABLE] };
}

/** A step of an unknown type may be a plugin's, so its settings are free. */
function listOf(types: StepType[], common: SettingSchema) {
  const known = types.map(({ type, help }) => ({ const: type, description: help }));
  const anyCommon = Object.fromEntries(reservedSettings.map((key) => [key, true]));
  const rules = types.map(({ type, schema }) => {
    const settings = asWritten(schema);
    const own = { ...settings, properties: { ...anyCommon, ...(settings.properties as object) } };
    return { if: { properties: { type: { not: { const: type } } } }, else: own };
  });
  const step = asWritten(common);
  const properties = { ...(step.properties as object), type: { anyOf: [...known, { type: "string" }] } };
  return { type: "array", items: { ...step, properties, allOf: rules } };
}

/** The JSON Schema (draft 7, which editors know best) of a flow's file. */
export async function flowSchema(kind: FlowKind): Promise<object> {
  const file = describeSettings(flowFileSchema);
  const { steps, entries: _, ...properties } = file.properties!;
  const types = (await stepTypes()).filter(({ flowKind }) => flowKind === kind);
  const known = {
    ...properties,
    connections: { type: "object", additionalProperties: anyConnectionSchema() } as const,
    logging: describeSettings(loggingSettings),
    checkpoints: describeSettings(checkpointSettings),
  };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    ...asWritten(file),
    title: `A Samovar ${kind}`,
    properties: { ...mapValues(known, asWritten), [kind === "job" ? "entries" : "steps"]: listOf(types, steps.items!) },
    definitions: { variable: { type: "string", pattern: "\\$\\{[^{}]+\\}" } },
  };
}
