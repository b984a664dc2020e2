import type { Settings, Step } from "../../../../shared/flow.ts";
import { findName, sameName } from "../../../../shared/names.ts";
import { fieldsUsed, renameInExpression } from "../../../compute/expression/references.ts";
import { tokenize } from "../../../compute/expression/tokens.ts";
import type { Change, Formula } from "./changes.ts";

// Each extender gives the settings with which one step does its own work and then a change, or nothing if it cannot.
// Whoever uses them also checks that the same fields leave as with the change in a step of its own.

type Extender = (settings: Settings, change: Change, arriving: string[]) => Settings | undefined;

type WrittenFormula = Formula & { temporary?: unknown; keepBoth?: unknown };
export type Selected = { field: string; rename?: string } & Settings;

const listIn = <Item>(settings: Settings, key: string) => (settings[key] ?? []) as Item[];

const formula: Extender = (settings, { step, formulas }, arriving) => {
  const own = listIn<WrittenFormula>(settings, "formulas");
  if (own.some(({ keepBoth }) => keepBoth)) return undefined;
  if (formulas) {
    // A later formula would see the temporary value, and a later step does not.
    const hidden = own.filter(({ temporary }) => temporary).map(({ field }) => field);
    const used = formulas.flatMap(({ field, expression }) => [field, ...fieldsUsed(expression)]);
    return used.some((name) => findName(hidden, name)) ? undefined : { ...settings, formulas: [...own, ...formulas] };
  }
  const removed = listIn<string>(step.settings, "remove");
  if (removed.length === 0) return undefined;
  const incoming = removed.filter((name) => findName(arriving, name));
  const made = removed.filter((name) => !incoming.includes(name));
  return {
    ...settings,
    formulas: own.map((each) => (findName(made, each.field) ? { ...each, temporary: true } : each)),
    ...(incoming.length > 0 && { remove: [...listIn(settings, "remove"), ...incoming] }),
  };
};

export const entryGiving = (entries: Selected[], name: string) =>
  entries.findIndex(({ field, rename = field }) => sameName(rename, name));

/** Whether a Select fields gives two fields one name. One of them then leaves with a number after it. */
function hasClash(settings: Settings, arriving: string[]): boolean {
  const entries = listIn<Selected>(settings, "fields");
  const taken = [...entries.map(({ field }) => field), ...listIn<string>(settings, "remove")];
  const passing = (settings.others ?? "drop") === "drop" ? [] : arriving.filter((name) => !findName(taken, name));
  const names = [...entries.map(({ field, rename = field }) => rename), ...passing];
  return new Set(names.map((name) => name.toLowerCase())).size < names.length;
}

const selectFields: Extender = (settings, { step }, arriving) => {
  if (step.type !== "select-fields" || hasClash(settings, arriving)) return undefined;
  let fields = listIn<Selected>(settings, "fields");
  const others = fields.length === 0 ? "keep" : settings.others;
  const remove = [...listIn<string>(settings, "remove")];
  for (const change of listIn<Selected>(step.settings, "fields")) {
    const at = entryGiving(fields, change.field);
    if (at < 0) fields = [...fields, change];
    // Two conversions in a row are not the same as the second alone.
    else if (change.type && Object.keys(fields[at]).some((key) => key !== "field" && key !== "rename"))
      return undefined;
    else fields = fields.with(at, { ...change, ...fields[at] });
  }
  for (const name of listIn<string>(step.settings, "remove")) {
    const at = entryGiving(fields, name);
    // Its conversion may fail rows, which must not come back.
    if (fields[at]?.type) return undefined;
    const source = fields[at]?.field ?? name;
    if (at >= 0) fields = fields.toSpliced(at, 1);
    if ((others ?? "drop") !== "drop") remove.push(source);
  }
  const { fields: _, ...rest } = settings;
  return {
    ...(fields.length > 0 && { fields }),
    ...rest,
    ...(others !== undefined && { others }),
    ...(remove.length > 0 && { remove }),
  };
};

const operand = (condition: string) =>
  tokenize(condition).some(({ kind, text }) => kind === "keyword" && text === "or") ? `(${condition})` : condition;

const filter: Extender = (settings, { step }) =>
  step.type === "filter"
    ? { condition: [settings, step.settings].map(({ condition }) => operand(String(condition).trim())).join(" and ") }
    : undefined;

/** A sort keeps the order of equal rows, so the earlier keys decide among those. */
const sort: Extender = (settings, { step }) => {
  if (step.type !== "sort" || settings.unique || settings.caseAsBefore) return undefined;
  const first = listIn<Selected>(step.settings, "by");
  const later = listIn<Selected>(settings, "by").filter(({ field }) => entryGiving(first, field) < 0);
  return { ...settings, by: [...first, ...later] };
};

const fillNulls: Extender = (settings, { step }) => {
  const own = listIn<Partial<Selected>>(settings, "fills");
  if (step.type !== "fill-nulls" || own.some(({ value }) => !value)) return undefined;
  // A field takes the first line that fits it, and then has no nulls left.
  return { ...settings, fills: [...own, ...listIn(step.settings, "fills")] };
};

const extenders = new Map<string, Extender>([
  ["formula", formula],
  ["select-fields", selectFields],
  ["filter", filter],
  ["sort", sort],
  ["fill-nulls", fillNulls],
]);

/** A variable may stand for any name or list, so what a step with one does cannot be told from its settings. */
const isWrittenOut = ({ settings }: Step) =>
  !JSON.stringify(settings, (key, value) => (key === "expression" || key === "condition" ? "" : value)).includes("${");

export const extended = (step: Step, change: Change, arriving: string[]) =>
  isWrittenOut(step) ? extenders.get(step.type)?.(step.settings, change, arriving) : undefined;

/** A change as it would be ahead of a Select fields, if that only renames the fields which it changes. */
export function aheadOf(select: Step, { step, formulas }: Change, arriving: string[]): Change | undefined {
  if (select.type !== "select-fields" || step.type !== "formula" || !formulas || !isWrittenOut(select))
    return undefined;
  if (hasClash(select.settings, arriving)) return undefined;
  const entries = listIn<Selected>(select.settings, "fields");
  const earlier: Formula[] = [];
  for (const { field, expression } of formulas) {
    const { field: source, rename: _, ...conversion } = entries[entryGiving(entries, field)] ?? { field };
    const isCopied = entries.filter((each) => sameName(each.field, source)).length > 1;
    const readsOthers = fieldsUsed(expression).some((name) => name !== field);
    if (Object.keys(conversion).length > 0 || isCopied || readsOthers || fieldsUsed(expression).length === 0)
      return undefined;
    earlier.push({ field: source, expression: renameInExpression(expression, () => source) });
  }
  return { step, formulas: earlier };
}
