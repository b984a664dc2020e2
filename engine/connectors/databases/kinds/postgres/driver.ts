import pg from "pg";
import { messageOf } from "../../../../base/errors.ts";
import { labelsOf } from "./enums.ts";
import { postgres } from "./dialect.ts";
import type { Driver } from "../../drivers/driver.ts";
import { encodeLines, partsOf } from "../../../formats/text/load-text.ts";
import { asScript, columnList } from "../../drivers/sql-text.ts";
import { BINARY_HEADER, BINARY_TRAILER, binaryEncoder } from "./rows.ts";
import type { RawCell } from "../../drivers/raw-rows.ts";
import { pulled, RowCollector, widthError } from "../../drivers/raw-rows.ts";
import { trafficOf } from "../../drivers/traffic.ts";
import type { ClientOptions } from "./client.ts";
import { connectClient } from "./client.ts";

const { builtins } = pg.types;
const sized = (name: string, modifier: number) => (modifier < 4 ? name : `${name}(${modifier - 4})`);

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

/** Before zones were standard, offsets had seconds, which ISO 8601 cannot spell. */
function withoutOddOffset(text: string): string {
  const [, local, fraction = "", sign, offset] = /^(.{19})(\.\d+)?([+-])(\d\d:\d\d:\d\d)$/.exec(text) ?? [];
  if (!local) return text;
  const shift = Date.parse(`1970-01-01T${offset}Z`) * (sign === "+" ? 1 : -1);
  return `${new Date(Date.parse(`${local.replace(" ", "T")}Z`) - shift).toISOString().slice(0, 19)}${fraction}Z`;
}

/**
 * Money comes as the server's locale writes it: `-$1,234.50`, `(1.234,50 €)`, `¥1,235`. Where three last digits could be
 * decimals or not, it is left to fail as a number.
 */
function plainMoney(text: string): string {
  const [, whole, last] = /(\d(?:.*?\d)??)(?:[.,](\d+))?\D*$/.exec(text) ?? [];
  const isWhole = last === undefined || (last.length === 3 && /[¥￥₩₫]/.test(text));
  if (!whole || (!isWhole && last.length === 3)) return `${text} (cast money to numeric)`;
  const digits = whole.replace(/\D/g, "");
  return `${/[-−(]/.test(text) ? "-" : ""}${digits}${isWhole ? (last ?? "") : `.${last}`}`;
}

const respellings: Record<number, (text: string) => RawCell> = {
  [builtins.BYTEA]: (text) => Buffer.from(text.slice(2), "hex"),
  [builtins.TIMESTAMPTZ]: withoutOddOffset,
  [builtins.MONEY]: plainMoney,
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
        const collector = new RowCollector(types, batchRows);
        let respelt: [number, (text: string) => RawCell][] = [];
        let statement = 0;
        send(text, {
          handleRowDescription({ fields }) {
            const readers = fields.map(({ dataTypeID }) => respellings[dataTypeID]);
            respelt = [...readers.entries()].filter(([, respell]) => respell);
          },
          handleDataRow({ fields: cells }) {
            if (cells.length !== types.length) return end(widthError(cells.length, types));
            for (const [index, respell] of respelt) cells[index] &&= respell(cells[index] as string);
            collector.add(cells, statement);
            if (collector.isFull) emit(collector.take());
          },
          handleCommandComplete: () => statement++,
        }).then(() => end(emit(collector.take())), end);
      }),
    async execute(statements) {
      const text = asScript(statements, postgres);
      const counts: number[] = [];
      await send(text, {
        handleCommandComplete: (done) => void counts.push(Number(/\d+$/.exec(done.text) ?? 0)),
      });
      return counts;
    },
    async load(load, before) {
      const binary = binaryEncoder(load);
      const format = binary ? "binary" : "csv, NULL 'NULL'";
      const text = `${before}COPY ${load.table} (${columnList(load.targets)}) FROM STDIN (FORMAT ${format})`;
      // The rows follow without waiting to be asked for: if the statement has failed, the server drops them.
      await send(text, { handleCopyInResponse() {} }, (connection) => {
        try {
          if (binary) connection.sendCopyFromChunk(BINARY_HEADER);
          for (const part of partsOf(load)) {
            connection.sendCopyFromChunk(binary?.(part) ?? encodeLines(part, postgres.loadStyle!).bytes);
          }
          if (binary) connection.sendCopyFromChunk(BINARY_TRAILER);
          connection.endCopyFrom();
        } catch (error) {
          connection.sendCopyFail(messageOf(error));
        }
      });
      return true;
    },
    close: client.close,
  };
}
