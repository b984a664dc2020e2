import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { Conventions } from "../../../shared/flow.ts";
import type { Batch } from "../../data/batch.ts";
import { isCode, withoutScale } from "../../data/codes.ts";
import { constantColumn } from "../../data/column.ts";
import { keepingConverter } from "../../data/convert.ts";
import { ValueError } from "../../base/errors.ts";
import { counted } from "../../../shared/run-words.ts";

/** How the rows of several hops into one input become rows of the same fields. */
export interface LineUp {
  fields: Field[];
  /** For each hop, unless its rows can stay as they are. */
  fitters: (((batch: Batch) => Batch) | undefined)[];
  /** By the place of a hop, what is amiss between it and the first. */
  problems: { hop: number; severity: "error" | "warning"; message: string }[];
}

/** Lines up the fields of a second hop with those of the first: by name, or failing that by position. */
export function matched(first: Field[], other: Field[]): { order: number[]; byPosition: boolean } | string {
  if (first.length !== other.length) return `one has ${counted(first.length, "field")} and the other ${other.length}`;
  const byName = first.map((field) => findField(other, field.name));
  const byPosition = byName.includes(-1);
  const order = byPosition ? [...first.keys()] : byName;
  const clash = first.findIndex((field, index) => field.type !== other[order[index]].type);
  if (clash < 0) return { order, byPosition };
  return `${first[clash].name} is ${first[clash].type} in one, and ${other[order[clash]].name} is ${other[order[clash]].type} in the other`;
}

/** A field that both hops have, but in different places. By position, its values would go under another name. */
const misplaced = (first: Field[], other: Field[]) =>
  first.find(({ name }, at) => ![-1, at].includes(findField(other, name)));

/** What one field is, given what it is in each hop. Codes keep their own decimals, so none takes those of the first hop. */
function commonField(all: Field[]): Field {
  const [first] = all;
  const currency = all.find((field) => field.currency)?.currency;
  const { scale, length: _, ...unsized } = first;
  const differ = all.some(isCode) && all.some((field) => field.scale !== scale);
  return { ...(differ ? unsized : first), ...(currency && { currency }) };
}

/** The fields of all the hops. One that has several types is text. */
function merged(arriving: Field[][], conventions: Conventions): Omit<LineUp, "problems"> {
  const fields: Field[] = [];
  for (const field of arriving.flat()) {
    const at = findField(fields, field.name);
    if (at < 0) fields.push(field);
    else if (fields[at].type !== field.type) fields[at] = { name: fields[at].name, type: "text" };
  }
  const fitterOf = (own: Field[]) => {
    const makers = fields.map((field) => {
      const at = findField(own, field.name);
      if (at < 0) return (batch: Batch) => constantColumn(field.type, null, batch.length);
      if (own[at].type === field.type) return at;
      const convert = keepingConverter(own[at], field, conventions);
      return (batch: Batch) =>
        convert(batch.column(at), (_, failure) => {
          throw new ValueError(failure);
        });
    });
    return (batch: Batch) => batch.with(makers.map((make) => (typeof make === "number" ? make : () => make(batch))));
  };
  return { fields, fitters: arriving.map(fitterOf) };
}

/** Whether each hop's list of fields is a prefix of the longest list. */
function onlyAddFields(arriving: Field[][]): boolean {
  const longest = arriving.reduce((one, other) => (other.length > one.length ? other : one));
  return arriving.every((own) =>
    own.every(({ name, type }, at) => findField(longest, name) === at && longest[at].type === type),
  );
}

/**
 * The error hops of several steps are merged. Where types may be mixed, so are other hops that do not fit, as Kettle lets them be: into a step that no hop leaves, such as
 * an Abort for the failing rows of several steps, and wherever one only has more fields than another.
 */
export function lineUp(arriving: Field[][], isLast: boolean, conventions: Conventions, areRejected = false): LineUp {
  const [first] = arriving;
  const matches = arriving.map((other) => (other === first ? undefined : matched(first, other)));
  const misfit = matches.findIndex((match) => typeof match === "string");
  if (misfit >= 0 && areRejected) return { ...merged(arriving, conventions), problems: [] };
  if (misfit >= 0 && conventions.mixedTypes === "convert" && (isLast || onlyAddFields(arriving))) {
    const message = `have different fields. Each row gets all of them, with nulls for those that it lacks`;
    return { ...merged(arriving, conventions), problems: [{ hop: misfit, severity: "warning", message }] };
  }
  const orders = matches.map((match) => (typeof match === "string" ? [] : (match?.order ?? [...first.keys()])));
  const fields = first.map((_, at) => commonField(arriving.flatMap((own, hop) => own[orders[hop][at]] ?? [])));
  const result: LineUp = { fields, fitters: [], problems: [] };
  for (const [hop, match] of matches.entries()) {
    if (typeof match === "string") {
      const message = `do not fit together: ${match}. Make them alike with Select fields`;
      result.problems.push({ hop, severity: "error", message });
      continue;
    }
    const own = orders[hop].map((at) => arriving[hop][at]);
    const foreign = own.findIndex(({ currency }, at) => currency && currency !== fields[at].currency);
    if (foreign >= 0) {
      const { name, currency } = fields[foreign];
      const message = `have ${name} in different currencies, ${currency} and ${own[foreign].currency}, which a number would lose. In each reader's fields, make it text to keep the signs. To drop them, clear its currency symbol, and put the sign itself for any ¤ in its mask`;
      result.problems.push({ hop, severity: "error", message });
    }
    const moved = match?.byPosition && conventions.mixedTypes === "error" && misplaced(first, arriving[hop]);
    if (moved) {
      const message = `have different field names, and ${moved.name} is in another place in each. Make them alike with Select fields`;
      result.problems.push({ hop, severity: "error", message });
    } else if (match?.byPosition) {
      result.problems.push({
        hop,
        severity: "warning",
        message: "have different field names, and are lined up by position",
      });
    }
    const losesScale = own.map((field, at) => (isCode(field) && !fields[at].scale ? (field.scale ?? 0) : 0));
    if (!match && !losesScale.some(Boolean)) continue;
    result.fitters[hop] = (batch) =>
      batch.with(
        orders[hop].map((from, at) => (losesScale[at] ? () => withoutScale(batch.column(from), losesScale[at]) : from)),
      );
  }
  return result;
}
