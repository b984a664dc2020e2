import type { Conventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import { spellingRemedies } from "../../../sdk/spelling-remedies.ts";
import type { Remedy } from "../../../sdk/step.ts";
import { detectFields } from "../detection/detect-type.ts";
import type { InputField, InputSettings } from "./input-settings.ts";

/** Changes to the settings, whose fields are filled in, that would let these rows through. */
export function readingRemedies(settings: InputSettings, failures: Failure[], conventions: Conventions): Remedy[] {
  const [{ code, field: name }] = failures;
  const cures = (failure: Failure) => failure.code === code && failure.field === name;
  if (code === "TOO_FEW_FIELDS") {
    return [{ label: "Fill them with nulls", message: "end early", settings: { shortRows: "fill" }, cures }];
  }
  const field = settings.fields.find((each) => each.name === name);
  const values = failures.flatMap((failure) => (cures(failure) ? (failure.value ?? []) : []));
  if (!field || values.length === 0) return [];
  const change = (changed: Partial<InputField>) => ({
    fields: settings.fields.map((each) => (each === field ? { ...field, ...changed } : each)),
    keepZeros: settings.keepZeros,
  });
  const remedy = (label: string, message: string, changed: Partial<InputField>): Remedy => ({
    label,
    message,
    settings: change(changed),
    cures,
  });
  if (code === "LEADING_ZEROS") return [remedy("Read as text", "have leading zeros", { type: "text" })];

  const remedies = spellingRemedies(field, failures, conventions, (alsoAccept) => change({ alsoAccept }));
  const [detected] = detectFields([field.name], [values], settings).fields;
  if (field.type === "integer" && detected.type === "decimal") {
    remedies.push(remedy("Read as decimal", "have decimals", { ...detected, scale: undefined }));
  }
  const [word] = values;
  if (
    field.nullIf === undefined &&
    !/\d/.test(word) &&
    values.every((value) => value.toLowerCase() === word.toLowerCase())
  ) {
    remedies.push(remedy(`Read "${word}" as null`, `are all "${word}"`, { nullIf: word }));
  }
  return [...remedies, remedy("Read as text", `do not fit the type ${field.type}`, { type: "text" })];
}
