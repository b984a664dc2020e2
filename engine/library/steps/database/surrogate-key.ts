import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import { keyRemedies, shortKeysSetting, similarKeysSetting } from "../../../connectors/databases/keys/key-settings.ts";
import { KeySpellings } from "../../../connectors/databases/keys/key-spellings.ts";
import { bindAsStored } from "../../../connectors/databases/values/stored-values.ts";
import type { Batch } from "../../../data/batch.ts";
import { columnOf, constantColumn } from "../../../data/column.ts";
import { columnNamed } from "../../../connectors/databases/connections/catalog.ts";
import {
  naturalKeysSetting,
  planNaturalKeys,
  startOfRun,
} from "../../../connectors/databases/changes/dimension-settings.ts";
import { javaHashes } from "../../../connectors/databases/values/java-hash.ts";
import { fieldsAsColumns, mapFields, outgoing } from "../../../connectors/databases/values/mapping.ts";
import { matchedValue } from "../../../connectors/databases/keys/matches.ts";
import { findMatches, firstWithSameKey, MOST_KEYS } from "../../../connectors/databases/keys/matching.ts";
import { Faults, pick, resumableWriting, RowWorker } from "../../../connectors/databases/sessions/row-worker.ts";
import {
  checkKeySettings,
  insertWithKeys,
  surrogateKeySettings,
} from "../../../connectors/databases/changes/surrogate-keys.ts";
import { TableKeys } from "../../../connectors/databases/keys/table-keys.ts";
import {
  createTableSetting,
  fitRemedies,
  sqlAction,
  tableCaption,
  tableSettings,
  writeSettings,
} from "../../../connectors/databases/tables/table-settings.ts";
import type { TableShape } from "../../../connectors/databases/tables/table-sql.ts";
import { openTableWriter } from "../../../connectors/databases/tables/table-writer.ts";
import { alterTableSetting } from "../../../connectors/databases/tables/drift.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { tableWrite } from "../../../connectors/databases/sessions/table-writes.ts";
import { PaddedKeys } from "../../../connectors/databases/keys/padded-keys.ts";

const settings = setting.object({
  ...tableSettings,
  createTable: createTableSetting,
  alterTable: alterTableSetting,
  keys: naturalKeysSetting,
  ...surrogateKeySettings,
  removeFields: setting
    .flag("Remove the natural key's fields", {
      description: "The rows then go on with the table's key in place of them.",
    })
    .default(false),
  insertedColumn: setting.column("Column for the time of the insert", { advanced: true }).optional(),
  hashColumn: setting
    .column("Column for the key's hash", {
      advanced: true,
      importedOnly: true,
      description: "Filled as Kettle fills it, for a table that Kettle also uses. Searches go by the key itself.",
    })
    .optional(),
  similarKeys: similarKeysSetting,
  shortKeys: shortKeysSetting,
  ...writeSettings,
});

const ownFields = (insertedColumn?: string, hashColumn?: string): Field[] => [
  ...(insertedColumn ? [{ name: insertedColumn, type: "datetime" as const }] : []),
  ...(hashColumn ? [{ name: hashColumn, type: "integer" as const }] : []),
];

function shapeOf(
  { keys, keyColumn, newKeys, insertedColumn, hashColumn }: z.output<typeof settings>,
  context: PlanContext,
): TableShape {
  const fields = fieldsAsColumns(mapFields(keys, context, () => false, "keys"));
  return {
    fields: [...fields, ...ownFields(insertedColumn, hashColumn)],
    keys: fields.map(({ name }) => name),
    unique: true,
    primaryKey: { name: keyColumn, generated: newKeys === "column" },
  };
}

export default defineStep({
  label: "Surrogate key",
  icon: "key-round",
  help: "Adds the key that a table has for a combination of values, and inserts the combinations that are new.",
  keywords: ["combination", "junk dimension", "warehouse", "star", "id"],
  settings,
  caption: tableCaption,
  actions: sqlAction(settings, shapeOf),
  remedies: async (given, failures, context) => [
    ...(await fitRemedies(given, mapFields(given.keys, context), failures, context)),
    ...keyRemedies(failures),
  ],

  plan(given, context) {
    const { keyColumn, keyField = keyColumn, insertedColumn, hashColumn } = given;
    const { input } = context;
    checkKeySettings(given);
    const natural = planNaturalKeys(given, context, given.round);
    const mapped = mapFields(given.keys, context, () => false, "keys");
    const kept = [...input.keys()].filter((at) => !given.removeFields || !mapped.some(({ index }) => index === at));
    const keyFields = [...mapped];
    const own = ownFields(insertedColumn, hashColumn);
    mapped.push(...own.map((field, at) => ({ index: input.length + at, field, column: field.name })));
    const hashesOf = (batch: Batch) =>
      javaHashes(
        keyFields.map(({ index }) => outgoing(batch, { index }, context.conventions)),
        keyFields.map(({ field }) => field),
        context.conventions,
      );
    const field = { name: keyField, type: "integer" as const };
    return {
      kind: "sink",
      ...resumableWriting(given, context),
      writes: [tableWrite(given, context)],
      fields: [...kept.map((index) => input[index]), field],
      async open(run) {
        const worker = await RowWorker.open({ ...given, changes: `rows of table ${given.table}` }, context, run);
        const writing = { settings: given, shape: shapeOf(given, context), mapped: keyFields, worker };
        return openTableWriter(writing, context, run, async (table) => {
          const { session } = worker;
          const keys = new TableKeys(natural, table, session);
          const binding = bindAsStored(mapped, table, session.database, given.round, keys.targets);
          const place = { table, key: columnNamed(table, keyColumn), targets: binding.targets };
          const spellings = new KeySpellings(keys, given.similarKeys === "fail");
          const wanted = spellings.including({ columns: [place.key], fields: [field], firstTwo: true });
          worker.mostRows = Math.min(worker.mostRows, MOST_KEYS);
          await session.use((database) => keys.adviseIndex(database, run));
          await session.use((database) => keys.refuseLostZeros(database));
          const padded = new PaddedKeys(keys);
          await session.use((database) => padded.watch(database, given));
          return {
            process(batch, reject) {
              const faults = new Faults();
              const stamped = batch.append(
                own.map(({ type }) =>
                  type === "integer" ? hashesOf(batch) : constantColumn(type, startOfRun(context), batch.length),
                ),
              );
              const columns = binding.fit(stamped, faults.add);
              const values = keys.values(batch, () => {}, faults.add);
              return worker.process(batch, reject, faults, async (rows, database) => {
                const firstOf = await firstWithSameKey(database, keys, values, rows);
                const distinct = rows.filter((row) => firstOf(row) === row);
                const found = await findMatches(database, keys, values, distinct, wanted);
                const short = await padded.failures(database, values, distinct, (row) => found.has(row));
                const fresh = distinct.filter((row) => !found.has(row) && !short.has(row));
                const failures: [number, Failure][] = [];
                for (const row of spellings.comparesAny || short.size > 0 ? rows : []) {
                  const matches = found.get(firstOf(row)) ?? [spellings.ofRow(values, firstOf(row))];
                  const conflict = short.get(firstOf(row)) ?? spellings.conflict(values, row, matches);
                  if (conflict) failures.push([row, conflict]);
                }
                const made = await insertWithKeys(
                  database,
                  given,
                  place,
                  columns.map((column) => column.take(fresh)),
                );
                const madeKeys = { columns: [columnOf("integer", made)] };
                for (const [at, row] of fresh.entries()) found.add(row, madeKeys, at);
                const column = columnOf(
                  "integer",
                  Array.from(rows, (row) =>
                    short.has(firstOf(row)) ? null : matchedValue(found.get(firstOf(row))![0], 0),
                  ),
                );
                return {
                  input: distinct.length - fresh.length,
                  output: fresh.length,
                  deleted: 0,
                  failures,
                  batch: pick(batch, rows).with([...kept, column]),
                };
              });
            },
          };
        });
      },
    };
  },

  examples: [
    {
      title: "Number the combinations of colour and size",
      settings: {
        connection: "db",
        table: "styles",
        createTable: true,
        keys: [{ field: "colour" }, { field: "size" }],
        keyColumn: "id",
      },
      input: {
        fields: { colour: "text", size: "integer" },
        rows: [
          ["red", 1],
          ["red", null],
          ["red", 1],
          ["red", null],
        ],
      },
      output: {
        fields: { colour: "text", size: "integer", id: "integer" },
        rows: [
          ["red", 1, 1],
          ["red", null, 2],
          ["red", 1, 1],
          ["red", null, 2],
        ],
      },
      queries: {
        "SELECT * FROM styles": [
          [1, "red", 1],
          [2, "red", null],
        ],
      },
    },
  ],
});
