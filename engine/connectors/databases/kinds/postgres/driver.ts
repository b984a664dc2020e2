import pg from "pg";
import { messageOf } from "../../../../base/errors.ts";
import { labelsOf } from "./enums.ts";
import { postgres } from "./dialect.ts";
import type { Driver } from "../../drivers/driver.ts";
import { encodeLines, partsOf } from "../../../formats/text/load-text.ts";
import { asScript, columnList } from "../../drivers/sql-text.ts";
import { BINARY_HEADER, BINARY_TRAILER, binaryEncoder } from "./rows.ts";
import type { RawCell } from "../../drivers/raw-rows.ts";
import { pulled, widthError } from "../../drivers/raw-rows.ts";
import { trafficOf } from "../../drivers/traffic.ts";
import type { ClientOptions } from "./client.ts";
import { connectClient } from "./client.ts";
import { DataRows, widthAt } from "./messages.ts";
import type { Respelling } from "./respellings.ts";
import { asValidText, respellingOf } from "./respellings.ts";
import type { TextColumn } from "../../../../data/text-column.ts";

const { builtins } = pg.types;
const sized = (name: string, modifier: number) => (modifier < 4 ? name : `${name}(${modifier - 4})`);

const countOf = ({ text }: { text: string }) => Number(/\d+$/.exec(text) ?? 0);

const typeNames: Record<number, (modifier: number) => string> = {
  [builtins.BOOL]: () => "boolean",
  [builtins.BYTEA]: () => "bytea",
  [builtins.TEXT]: () => "text",
  [builtins.INT2]: () => "smallint",
  [builtins.INT4]: () => "integer",
  [builtins.INT8]: () => "bigint",
  [builtins.FLOAT4]: () => "real",
  [builtins.FLOAT8]: () => "double precision",
  [builtins.DATE]: () => "date",
  [builtins.TIMESTAMP]: () => "timestamp without time zone",
  [builtins.TIMESTAMPTZ]: () => "timestamp with time zone",
  [builtins.BPCHAR]: (modifier) => sized("character", modifier),
  [builtins.VARCHAR]: (modifier) => sized("character varying", modifier),
  // After four is taken off, the high half is the precision and the low eleven bits are the signed scale.
  [builtins.NUMERIC]: (modifier) =>
    modifier < 4 ? "numeric" : `numeric(${(modifier - 4) >> 16},${((modifier - 4) << 21) >> 21})`,
};

export async function connect(options: ClientOptions): Promise<Driver> {
  const client = await connectClient(options);
  const { send } = client;

  async function describeTypes(ids: number[]) {
    const types = new Map<RawCell, { declared: string; labels?: string[] }>();
    if (ids.length === 0) return types;
    await send(`SELECT id, format_type(id, NULL), ${labelsOf("id")} FROM unnest('{${ids.join()}}'::oid[]) id`, {
      handleDataRow: ({ fields: [id, name, labels] }) =>
        void types.set(id, { declared: name as string, labels: labels ? JSON.parse(labels as string) : undefined }),
    });
    return types;
  }

  return {
    get pooled() {
      return client.isPooled();
    },
    traffic: () => trafficOf(client.socket),
    async describe(sql) {
      const described = await client.describe(asScript([sql], postgres));
      const others = await describeTypes(described.map(({ dataTypeID }) => dataTypeID).filter((id) => !typeNames[id]));
      return described.map(({ name, dataTypeID, dataTypeModifier }) => ({
        name,
        declared: typeNames[dataTypeID]?.(dataTypeModifier) ?? "text",
        ...others.get(String(dataTypeID)),
      }));
    },
    query: (statements, types, batchRows) =>
      pulled(client.socket, ({ emit, end }) => {
        const text = asScript(statements, postgres);
        const rows = new DataRows(types, batchRows);
        let respellings: (Respelling | undefined)[] = [];
        let statement = 0;
        function emitRows(): void {
          const { columns, statements: givenBy } = rows.take();
          const respelt = (columns as TextColumn[]).map((column, at) => {
            const respell = respellings[at] ?? (client.isUtf8() ? undefined : asValidText);
            return respell?.(column, types[at]) ?? column;
          });
          emit({ columns: respelt, statements: givenBy });
        }
        send(text, {
          handleRowDescription({ fields }) {
            const next = fields.map(({ dataTypeID }) => respellingOf[dataTypeID]);
            if (respellings.some((respell, at) => respell !== next[at])) emitRows();
            respellings = next;
          },
          takeRow(bytes, at) {
            if (widthAt(bytes, at) !== types.length) return end(widthError(widthAt(bytes, at), types));
            rows.add(bytes, at, statement);
            if (rows.isFull) emitRows();
          },
          handleCommandComplete: () => statement++,
        })
          .then(emitRows)
          .then(end, end);
      }),
    async execute(statements) {
      const text = asScript(statements, postgres);
      const counts: number[] = [];
      await send(text, {
        handleCommandComplete: (done) => void counts.push(countOf(done)),
      });
      return counts;
    },
    async load(load, before) {
      const binary = binaryEncoder(load);
      const format = binary ? "binary" : "csv, NULL 'NULL'";
      const text = `${before}COPY ${load.table} (${columnList(load.targets)}) FROM STDIN (FORMAT ${format})`;
      // The rows follow without waiting to be asked for: if the statement has failed, the server drops them.
      let taken = 0;
      const handleCommandComplete = (done: { text: string }) => void (taken = countOf(done));
      await send(text, { handleCopyInResponse() {}, handleCommandComplete }, (connection) => {
        try {
          if (binary) client.sendCopyData(BINARY_HEADER);
          for (const part of partsOf(load)) {
            client.sendCopyData(binary?.(part) ?? encodeLines(part, postgres.loadStyle!).bytes);
          }
          if (binary) client.sendCopyData(BINARY_TRAILER);
          connection.endCopyFrom();
        } catch (error) {
          connection.sendCopyFail(messageOf(error));
        }
      });
      return taken;
    },
    close: client.close,
  };
}
