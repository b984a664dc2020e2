import { halfCharacterFailure } from "../../../data/half-characters.ts";
import { withFixes } from "../../../base/errors.ts";
import type { MemoryBudget } from "../../../data/memory.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import type { DocumentFormat } from "../records/documents.ts";
import { NO_ROWS, noRowHas, noRowsFix } from "../records/outside-rows.ts";
import type { RawTable } from "../records/raw-table.ts";
import { TableBuilder, tableOf, withoutBlankRows } from "../records/raw-table.ts";
import type { RawRecord } from "../records/record.ts";
import { Malformed } from "../records/record.ts";
import { WaitingTables } from "../records/waiting-tables.ts";
import type { Cursor } from "./cursor.ts";
import type { JsonInputSettings } from "./input-settings.ts";
import { keysOf, keyTree, picker, putJson, strayKeys } from "./json-fields.ts";
import { parsePath, pathOfKeys, select } from "./json-path.ts";
import type { FileReading } from "./json-pieces.ts";
import { jsonPieces } from "./json-pieces.ts";
import { hasFields, withLoneRows } from "./lone-rows.ts";
import { outerField, OuterValues } from "./outer-values.ts";
import type { Item } from "./parse-json.ts";
import { nextItem, walkJson } from "./parse-json.ts";
import { plainRowReader } from "./plain-rows.ts";
import { refuseRepeat, repeatFailure, repeatInField, repeatOnPath } from "./repeated-keys.ts";
import type { FieldPath } from "./row-lists.ts";
import { commonRows, listAmongValues, selectRows, splitRows } from "./row-lists.ts";
import type { Json } from "./value.ts";
import { stringify } from "./value.ts";
import { LIST_THE_FIELDS } from "../records/retried-faults.ts";

const BYTES_AT_ONCE = 2 ** 20;

export const isJsonLines = (name: string) => /\.(jsonl|ndjson)\b/i.test(name);

/**
 * Reads the settings' fields from JSON. If they were `detected`, a row with any other value fails. If the rows were
 * detected too, so does a document with any other value beside them.
 */
export function jsonFormat(settings: JsonInputSettings, detected: boolean, rowsDetected: boolean): DocumentFormat {
  const { read } = formatOf(settings, detected, rowsDetected, false);
  return { ...formatOf(settings, detected, rowsDetected, true), read };
}

/** What is `forFiles` streams more than a text in memory needs. */
function formatOf(
  settings: JsonInputSettings,
  detected: boolean,
  rowsDetected: boolean,
  forFiles: boolean,
): DocumentFormat {
  const { fields, textField, skipNullRows, padLists } = settings;
  const { requirePaths = !textField, rowIfEmpty = false } = settings;
  // An answer that lacks its list may be an error page, and without a row of nulls it would leave no trace.
  const requiresRows = settings.requirePaths ?? (!textField || !rowIfEmpty);
  const refusesRepeats = settings.repeats === "fail";
  const refusesHalves = settings.halfCharacters === "fail";
  const spelt = fields.map(({ name, path }) => path || pathOfKeys([name]));
  let paths = spelt.map((path, index): FieldPath => ({
    steps: onSetting(["fields", index, "path"], () => parsePath(path)),
    fromTop: /^\s*\$($|[.[])/.test(path),
  }));
  let rows = settings.rows ? onSetting("rows", () => parsePath(settings.rows!)) : undefined;
  rows &&= withLoneRows(rows, hasFields(keyTree(paths.filter(({ fromTop }) => !fromTop))));
  const spread = rows?.every(({ single }) => single) ?? false;
  let sideBySide = !rows && paths.length > 0 && paths.every(({ fromTop }) => fromTop);
  if (sideBySide && (rows = commonRows(paths))) {
    paths = paths.map(({ steps }) => ({ steps: steps.slice(rows!.length), fromTop: false }));
    sideBySide = false;
  }
  /** The lists that would be laid side by side are read as rows, and the other paths as values beside them. */
  const listed = sideBySide && padLists && forFiles ? listAmongValues(paths) : undefined;
  if (listed) {
    rows = listed;
    paths = paths.map((path) =>
      path.steps.every(({ single }) => single) ? path : { steps: path.steps.slice(listed.length), fromTop: false },
    );
    sideBySide = false;
  }
  /** Whether a row of those lists holds only nulls is known once it has the values beside it. */
  const skipsAtOnce = skipNullRows && !listed;
  const split = splitRows(rows);
  const outerFields = paths.flatMap(({ steps, fromTop }, index) =>
    fromTop && Array.isArray(split.descent) ? (outerField(index, steps, split.descent) ?? []) : [],
  );
  const { isLone } = split;
  const whole = paths.filter(({ fromTop }) => fromTop).length > outerFields.length;
  const { descent, rest } = whole ? { descent: "none" as const, rest: rows ?? [] } : split;
  const outer = whole ? [] : outerFields.map((each) => ({ ...each, isJson: fields[each.index].isJson }));
  /** The fields that are read with each row. */
  const inner = [...paths.keys()].filter((index) => !outer.some((field) => field.index === index));
  const pickers = paths.map(({ steps }) => picker(steps));
  const known = detected ? keyTree(inner.map((index) => paths[index])) : undefined;
  /** The steps to the first list, where the parser does not go there itself. */
  const firstList = rest.findIndex(({ single }) => !single);
  const toRows = descent === "none" ? rest.slice(0, firstList < 0 ? undefined : firstList) : [];

  function listsOf(document: Json, line: number): Json[][] {
    const lists = paths.map(({ steps }) => select(document, steps, padLists));
    const longest = lists.reduce((most, list, index) => (list.length > lists[most].length ? index : most), 0);
    const uneven = lists.findIndex(
      ({ length }, index) =>
        length > 0 && length !== lists[longest].length && !paths[index].steps.every(({ single }) => single),
    );
    if (uneven >= 0) {
      const counts = [longest, uneven].map((index) => `${spelt[index]} finds ${lists[index].length}`).join(" and ");
      throw new Malformed("JSON", `${counts}, so they do not line up. Set Rows, and give paths from the row`, line);
    }
    return lists[longest].map((_, row) => lists.map((list) => list[list.length === 1 ? 0 : row]));
  }

  /** The reading of one document. */
  function begin() {
    const state = {
      seen: fields.map(() => false),
      found: 0,
      given: 0,
      arrived: listed !== undefined || (!Array.isArray(descent) && toRows.length === 0),
    };
    const guardedRows = rowsDetected ? settings.rows : undefined;
    const beside = new OuterValues(outer, state.seen, refusesRepeats, guardedRows);

    function recordOf(row: Json, { value, line, mayRepeat }: Item): RawRecord {
      const record: RawRecord = { number: line, cells: [], kinds: [] };
      for (const index of inner) {
        const cell = sideBySide ? (row as Json[])[index] : pickers[index](paths[index].fromTop ? value : row);
        if (cell !== undefined && !(sideBySide && cell === null)) state.seen[index] = true;
        putJson(record, index, cell, fields[index].isJson);
        const text = record.cells[index];
        if (refusesHalves && text?.isWellFormed() === false)
          record.fault = halfCharacterFailure(fields[index].name, text);
      }
      for (const index of mayRepeat && refusesRepeats ? inner : []) {
        const key = paths[index].fromTop ? undefined : repeatInField(row, paths[index].steps);
        if (key !== undefined) return { ...record, fault: { ...repeatFailure(key), value: stringify(row) } };
      }
      const stray = known && strayKeys(row, known);
      if (!stray) return record;
      const detail = `at @${pathOfKeys(stray)}; ${LIST_THE_FIELDS}`;
      const reason = "has a value outside the detected fields";
      return { ...record, fault: { code: "TOO_MANY_FIELDS", reason, value: stringify(row), detail } };
    }

    function addRecords(item: Item, records: RawRecord[]): RawRecord[] {
      const { value, line } = item;
      const before = records.length;
      if (listed && !(value instanceof Map)) return records;
      if (item.mayRepeat && refusesRepeats) {
        refuseRepeat(repeatOnPath(value, rest), line);
        for (const index of inner)
          if (paths[index].fromTop) refuseRepeat(repeatInField(value, paths[index].steps), line);
      }
      state.arrived ||= select(value, toRows).length > 0;
      for (const row of sideBySide ? listsOf(value, line) : selectRows(value, rest, spread || (whole && !rows))) {
        const record = recordOf(row, item);
        state.found++;
        if (skipsAtOnce && !record.fault && !record.cells.some((cell) => typeof cell === "string")) continue;
        state.given++;
        records.push(record);
      }
      beside.addRows(records.length - before);
      return records;
    }

    /** Checks that the paths found something, and gives what stands for a document without rows. */
    function end(): RawRecord[] {
      if (requiresRows && !state.arrived) {
        const message = `${NO_ROWS} ${settings.rows ?? spelt[0]}. Check the path, or turn off "Fail if a path finds nothing"`;
        throw withFixes(new Malformed("JSON", message), [noRowsFix]);
      }
      const missing = state.seen.indexOf(false);
      if (requirePaths && !detected && missing >= 0 && (state.found > 0 || settings.requirePaths))
        throw new Malformed("JSON", noRowHas(spelt[missing].replace(/^\./, "")));
      return state.given === 0 && rowIfEmpty ? [{ number: 1, cells: [], kinds: [] }] : [];
    }

    return { state, beside, addRecords, end, arrived: () => void (state.arrived = true) };
  }

  function beginFile(memory?: MemoryBudget): FileReading {
    const { state, beside, addRecords, end, arrived } = begin();
    const keyed = inner.map((index) => [index, keysOf(paths[index].steps)] as const);
    const isPlain =
      !whole && rest.length === 0 && keyed.every(([index, keys]) => keys !== undefined && !fields[index].isJson);
    const readPlain = isPlain && plainRowReader(keyed as [number, string[]][], detected, state.seen);
    const builders: TableBuilder[] = [];
    let isEmpty = true;
    const began = () => void (isEmpty = false);

    function tableFor({ bytes }: Cursor): TableBuilder {
      if (builders.at(-1)?.isFull ?? true) builders.push(new TableBuilder(bytes, fields.length));
      return builders.at(-1)!;
    }

    function take(cursor: Cursor): void {
      const { at, line } = cursor;
      const table = tableFor(cursor);
      if (readPlain && readPlain(cursor, table) && !(skipsAtOnce && table.isBlank)) {
        state.found++;
        state.given++;
        beside.addRows(1);
        return table.endRow(line);
      }
      table.clearRow();
      cursor.at = at;
      cursor.line = line;
      for (const record of addRecords(nextItem(cursor), [])) tableFor(cursor).addRecord(record);
    }

    if (listed) {
      beside.addLoneRow = (cursor) =>
        tableFor(cursor).addRecord(addRecords({ line: cursor.line, value: new Map() }, [])[0]);
    }

    function completed(table: RawTable): RawTable {
      const filled = beside.fillTable(table);
      const kept = listed && skipNullRows ? withoutBlankRows(filled) : filled;
      state.given -= filled.numbers.length - kept.numbers.length;
      return kept;
    }

    return {
      async *read(chunks, range) {
        const waiting = new WaitingTables(memory);
        try {
          for await (const _ of walkJson(chunks, { descent, isLone, take, arrived, began, beside, memory, ...range })) {
            while (waiting.nextRows !== undefined && beside.knows(waiting.nextRows)) yield completed(waiting.shift());
            for (const table of builders.splice(0).map((builder) => builder.finish())) {
              if (waiting.nextRows === undefined && beside.knows(table.numbers.length)) yield completed(table);
              else waiting.push(table);
            }
          }
        } finally {
          waiting.close();
        }
      },
      hasSeenEnough: () =>
        state.arrived && state.given > 0 && !(requirePaths && !detected && state.seen.includes(false)),
      end(label) {
        if (isEmpty && !settings.skipEmptyFiles && !rowIfEmpty && !isJsonLines(label)) {
          const fix = { label: "Skip empty files", settings: { skipEmptyFiles: true } };
          throw withFixes(new Malformed("JSON", 'it is empty. If it may be, turn on "Skip empty files"'), [fix]);
        }
        return tableOf(end(), fields.length);
      },
    };
  }

  return {
    unit: "line",
    declared: () => "UTF-8",
    async *read(text) {
      const { beside, addRecords, end, arrived } = begin();
      const records: RawRecord[] = [];
      const take = (cursor: Cursor) => void addRecords(nextItem(cursor), records);
      for await (const _ of walkJson(text, { descent, isLone, take, arrived, beside })) {
        if (beside.knows(records.length)) yield beside.fillRecords(records.splice(0));
      }
      yield end();
    },
    async *readBytes(chunks, label, memory) {
      const file = beginFile(memory);
      yield* file.read(chunks, { atOnce: BYTES_AT_ONCE });
      yield file.end(label);
    },
    inPieces: (context) => jsonPieces(beginFile, settings, context),
  };
}
