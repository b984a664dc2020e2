import type { Conventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import { DECIMAL_MARK, LAST_ZERO } from "../../../data/codes.ts";
import { centuries, SHORT_YEAR } from "../../../data/short-years.ts";
import { spellingRemedies } from "../../../sdk/spelling-remedies.ts";
import type { Remedy } from "../../../sdk/step.ts";
import type { Choices } from "../detection/detect-type.ts";
import { detectFields } from "../detection/detect-type.ts";
import type { KnownRows } from "../tables/known-rows.ts";
import type { RecordField, ValueSettings } from "./settings.ts";
import { isLoss, SHORTENED_CODE } from "./written-numbers.ts";

/** So few rows are asked about one by one, as a charge and the total below it need different answers. */
const FEW_ROWS = 4;
const MOST_KNOWN_ROWS = 20;

/** Both answers for the rows that were asked about, and one for all rows like them. */
function totalRemedies(known: KnownRows, failures: Failure[], cures: Remedy["cures"]): Remedy[] {
  const message = "may be totals or footers, or may be data";
  const rows = [...new Set(failures.flatMap(({ value }) => value ?? []))];
  const skipAll = { label: "Leave out all rows in doubt", message, settings: { totals: "skip" }, cures };
  if (rows.length === 0 || rows.length > MOST_KNOWN_ROWS)
    return [skipAll, { label: "Read all rows, even totals", message, settings: { totals: "keep" }, cures }];
  const asked = rows.length > FEW_ROWS ? rows : rows.slice(0, 1);
  const answer = (label: string, is: string): Remedy => ({
    label,
    message,
    settings: { knownRows: [...(known ?? []), ...asked.map((row) => ({ row, is }))] },
    cures: (failure) => cures(failure) && asked.includes(failure.value ?? ""),
  });
  const which = asked.length > 1 ? "them" : rows.length > 1 ? `"${asked[0].slice(0, 24)}"` : "it";
  return [
    answer(`Read ${which} as ${asked.length > 1 ? "rows" : "a row"}`, "data"),
    answer(`Leave ${which} out`, "total"),
    skipAll,
  ];
}

/** Changes to the settings, whose fields are filled in, that would let these rows through. */
export function readingRemedies(
  settings: ValueSettings & Choices & { knownRows?: KnownRows },
  failures: Failure[],
  conventions: Conventions,
): Remedy[] {
  const [{ code, field: name }] = failures;
  const cures = (failure: Failure) => failure.code === code && failure.field === name;
  if (code === "TOO_FEW_FIELDS") {
    return [{ label: "Fill them with nulls", message: "end early", settings: { shortRows: "fill" }, cures }];
  }
  if (code === "TOTAL_ROW") return totalRemedies(settings.knownRows, failures.filter(cures), cures);
  const field = settings.fields.find((each) => each.name === name);
  const values = failures.flatMap((failure) => (cures(failure) ? (failure.value ?? []) : []));
  if (!field || values.length === 0) return [];
  const change = (changed: Partial<RecordField>) => ({
    fields: settings.fields.map((each) => (each === field ? { ...field, ...changed } : each)),
    keepZeros: settings.keepZeros,
  });
  const remedy = (
    label: string,
    message: string,
    changed: Partial<RecordField> & { asShown?: boolean; merged?: string },
  ): Remedy => ({
    label,
    message,
    settings: change(changed),
    cures,
  });
  if (code === "MERGED_CELL") {
    const message = "are merged over rows, and may count once or for each";
    return [
      remedy(`${field.name} counts once`, message, { merged: "once" }),
      remedy(`${field.name} counts for each row`, message, { merged: "each" }),
    ];
  }
  if (code === "CELL_FORMAT") {
    const message = "have a format that a number would lose";
    return [
      remedy("Read as text, as shown", message, { type: "text", asShown: true }),
      { label: "Read the bare numbers", message, settings: { bareNumbers: true }, cures },
    ];
  }
  if (code === SHORT_YEAR) {
    return Object.entries(centuries).map(([century, label]) =>
      remedy(label, "have a year of two digits", { century: century as RecordField["century"] }),
    );
  }
  if (code === LAST_ZERO) {
    if (settings.trailingZeros === "same") return [];
    const message = "may be codes or numbers";
    return [
      remedy("Read them as text", message, { type: "text" }),
      { label: "Read them as numbers", message, settings: { trailingZeros: "same" }, cures },
    ];
  }
  if (code === DECIMAL_MARK) {
    const message = "may have a decimal mark or a thousands separator";
    const comma = { mask: "#,##0.###", decimalSymbol: ",", groupingSymbol: "." };
    return [
      remedy("The comma is the decimal mark", message, { type: "decimal", ...comma }),
      remedy("The point is the decimal mark", message, { type: "decimal" }),
    ];
  }
  if (code === SHORTENED_CODE) return [];
  if (isLoss(code)) return [remedy("Read as text", "would change as numbers", { type: "text" })];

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
    const message = `say "${word}". Read that as null only if it means “no value”`;
    remedies.push(remedy(`Read "${word}" as null`, message, { nullIf: word }));
  }
  return [...remedies, remedy("Read as text", `do not fit the type ${field.type}`, { type: "text" })];
}
