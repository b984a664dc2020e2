// A list within a row is first read as text, in a hidden field of that row. The rows of its output are read from there.
import { hash } from "node:crypto";
import { Readable } from "node:stream";
import type { Field } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { Batch } from "../../../data/batch.ts";
import { asText, columnOf } from "../../../data/column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { fieldAfterReading } from "../../../data/spelling.ts";
import type { Reject } from "../../../data/value.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { NestedSettings, Nesting } from "./nesting.ts";
import { childrenOf, outputsAbove, listFields, linkName } from "./nesting.ts";
import type { RawTable } from "./raw-table.ts";
import { tableOf } from "./raw-table.ts";
import { Malformed } from "./record.ts";
import { recordConverter } from "./typed-records.ts";

export const NO_KEY = "NO_KEY";
export const NO_LIST = {
  code: "NO_LIST",
  reason: "is missing, so it is not known which children the row has",
  detail: "if such a row has none, set missingLists: empty",
};
const ROW_KEY = "row_key";

const numbers = (from: number, count: number) => Array.from({ length: count }, (_, at) => from + at);

/** One list, with those within its items. */
interface ChildList {
  name: string;
  /** By output. */
  fields: Record<string, Field[]>;
  /**
   * `links` has the columns that name each parent, and `texts` its list. A bad item fails its parent, and the runtime then
   * takes out all that was made of that row.
   */
  read(
    links: Batch,
    texts: readonly (string | null)[],
    reject: Reject,
    demanded: string[],
  ): Promise<Record<string, Batch>>;
}

/** A row fails if it lacks a list that is `demanded`. */
async function readAll(
  lists: ChildList[],
  links: Batch,
  rows: Batch,
  first: number,
  reject: Reject,
  demanded: string[],
) {
  const outputs: Record<string, Batch> = {};
  for (const [at, list] of lists.entries()) {
    const texts = asText(rows.column(first + at)).strings;
    if (demanded.includes(list.name))
      for (const [row, text] of texts.entries()) if (text === null) reject(row, { field: list.name, ...NO_LIST });
    Object.assign(outputs, await list.read(links, texts, reject, demanded));
  }
  return outputs;
}

function planList<Settings extends NestedSettings>(
  nesting: Nesting<Settings>,
  settings: Settings,
  index: number,
  parentLinks: Field[],
  context: PlanContext,
): ChildList {
  const { name, fields, detected = false } = settings.children[index];
  const all = [...fields, ...listFields(nesting, settings, name)];
  const own = { ...nesting.ofItems(settings), fields: all, keepZeros: settings.keepZeros || detected, detected };
  let format;
  let convert;
  try {
    const outside = fields.findIndex(({ path = "" }) => nesting.leavesRow(path));
    if (outside >= 0) throw new SettingError(["fields", outside, "path"], "A child's path must stay within its item");
    format = nesting.format(own, detected, false);
    convert = recordConverter({ ...own, binaryAsBase64: true }, context.conventions);
  } catch (error) {
    throw new SettingError(
      ["children", index, ...(error instanceof SettingError ? error.setting : [])],
      messageOf(error),
    );
  }
  const links: Field[] = [...parentLinks, { name: `${name}_number`, type: "integer" }];
  const inner = childrenOf(settings, name).map((at) => planList(nesting, settings, at, links, context));

  /** Each list is put on a line of its own, so the line of an item tells its parent. */
  const itemsOf = async (texts: readonly (string | null)[], reject: Reject): Promise<RawTable[]> => {
    const refuse = (row: number, detail?: string) =>
      reject(row, { field: name, value: texts[row]!, code: "NOT_A_LIST", reason: "is not a list", detail });
    const lines = texts.map((text, row) => (text ? (nesting.asLine(text) ?? refuse(row) ?? "") : ""));
    const recordsIn = async (some: string[]) => {
      const text = nesting.asDocument(some);
      const tables: RawTable[] = [];
      if (format.readBytes)
        for await (const table of format.readBytes(Readable.from(Buffer.from(text)), name)) tables.push(table);
      else for await (const part of format.read([text], name)) tables.push(tableOf(part, all.length));
      return tables.filter((table) => table.numbers.length > 0);
    };
    return recordsIn(lines).catch(async () => {
      for (const [row, line] of lines.entries()) {
        await recordsIn([line]).catch((error: unknown) => {
          if (!(error instanceof Malformed)) throw error;
          refuse(row, error.message);
          lines[row] = "";
        });
      }
      return recordsIn(lines);
    });
  };

  return {
    name,
    fields: Object.assign(
      { [name]: [...links, ...fields.map((field) => fieldAfterReading(nesting.asRead(field), context.conventions))] },
      ...inner.map((list) => list.fields),
    ),
    async read(parents, texts, rejectParent, demanded) {
      const tables = await itemsOf(texts, rejectParent);
      if (tables.length === 0) return {};
      const rows = new Int32Array(tables.reduce((count, table) => count + table.numbers.length, 0));
      let filled = 0;
      for (const table of tables) for (const line of table.numbers) rows[filled++] = line - 1;
      const places = new Float64Array(rows.length);
      for (let at = 0; at < rows.length; at++) places[at] = rows[at] === rows[at - 1] ? places[at - 1] + 1 : 1;
      const reject: Reject = (at, failure) => {
        const detail = [`in item ${places[at]} of ${name}`, failure.detail ?? []].flat().join("; ");
        rejectParent(rows[at], { ...failure, field: [name, failure.field ?? []].flat().join("."), detail });
      };
      const linked = parents.select(rows).append([new NumberColumn("integer", places)]);
      let passed = 0;
      const parts = tables.map((table) => {
        const first = passed;
        passed += table.numbers.length;
        const columns = convert.read(table).typed((at, failure) => reject(first + at, failure));
        return Batch.of([], linked.origins.subarray(first, passed)).with(columns);
      });
      const whole = linked.append((parts.length === 1 ? parts[0] : Batch.join(parts)).columns);
      const shown = links.length + fields.length;
      return {
        [name]: whole.with(numbers(0, shown)),
        ...(await readAll(inner, linked, whole, shown, reject, demanded)),
      };
    },
  };
}

/** The lists that may not be missing. By default, those whose stored rows would be lost, and the lists that hold them. */
function demandedLists<Settings extends NestedSettings>(
  nesting: Nesting<Settings>,
  settings: Settings,
  replacing: string[],
) {
  if (settings.missingLists === "fail") return settings.children.map(({ name }) => name);
  if (settings.missingLists === "empty" || !nesting.hasEmptyLists) return [];
  return replacing.flatMap((name) => [name, ...outputsAbove(settings, name)]);
}

/** The same for rows that are the same in all their values. */
function contentKeys(rows: Batch) {
  const { columns } = rows;
  const texts = (row: number) => columns.map((column) => column.get(row)?.toString());
  return columnOf(
    "text",
    numbers(0, rows.length).map((row) => hash("sha256", JSON.stringify(texts(row))).slice(0, 32)),
  );
}

/** Parts rows of `fields`, of which those from `firstList` on are the hidden ones, into the outputs of a step. */
export function planOutputs<Settings extends NestedSettings>(
  nesting: Nesting<Settings>,
  settings: Settings,
  fields: Field[],
  firstList: number,
  context: PlanContext,
) {
  const direct = childrenOf(settings);
  const shown = [...fields.keys()].filter((at) => at < firstList || at >= firstList + direct.length);
  const main = shown.map((at) => fields[at]);
  const named = settings.key.map((name, at) => {
    if (findField(main, name) < 0) throw new SettingError(["key", at], `The step gives no field "${name}"`);
    return findField(main, name);
  });
  const key = named.length > 0 ? named : [main.push({ name: ROW_KEY, type: "text" }) - 1];
  const links = key.map((at) => ({ ...main[at], name: linkName(main[at].name) }));
  const lists = direct.map((index) => planList(nesting, settings, index, links, context));
  return {
    fields: main,
    /** The positions of the fields that the user has named as the key. */
    key: named,
    keyNames: { ofParents: key.map((at) => main[at].name), ofChildren: links.map(({ name }) => name) },
    linkFields: [...links.map(({ name }) => name), ...settings.children.map(({ name }) => `${name}_number`)],
    portFields: Object.assign({}, ...lists.map((list) => list.fields)) as Record<string, Field[]>,
    /** `replacing` has the outputs whose rows take the place of a parent's old ones. */
    async part(batch: Batch, reject: Reject, replacing: string[]): Promise<Record<string, Batch>> {
      const demanded = demandedLists(nesting, settings, replacing);
      const content = batch.with(numbers(0, firstList + direct.length));
      const rows = batch.with(named.length > 0 ? shown : [...shown, () => contentKeys(content)]);
      const outputs = await readAll(lists, rows.with(key), batch, firstList, reject, demanded);
      const listColumns = numbers(firstList, direct.length).map((at) => batch.column(at));
      const hasChildren = (row: number) =>
        listColumns.some((column) => !/^(\[\s*\])?$/.test(String(column.get(row) ?? "")));
      for (const at of named) {
        const column = rows.column(at);
        const failure = {
          field: main[at].name,
          code: NO_KEY,
          reason: "is missing, so its children would have no parent",
        };
        for (let row = 0; row < rows.length; row++) if (column.isNull(row) && hasChildren(row)) reject(row, failure);
      }
      return { [MAIN]: rows, ...outputs };
    },
  };
}
