import { createConnection } from "node:net";
import pg from "pg";
import { messageOf } from "../../../../base/errors.ts";
import { postgres } from "./dialect.ts";
import type { Driver, ServerOptions } from "../../drivers/driver.ts";
import { CONNECT_SECONDS } from "../../drivers/driver.ts";
import { encodeLines, partsOf } from "../../../formats/text/load-text.ts";
import { asScript, columnList } from "../../drivers/sql-text.ts";
import { BINARY_HEADER, BINARY_TRAILER, binaryEncoder } from "./rows.ts";
import type { RawCell } from "../../drivers/raw-rows.ts";
import { pulled, RowCollector, widthError } from "../../drivers/raw-rows.ts";
import { authoritiesOf } from "../../../../base/system/authorities.ts";

type DriverOptions = ServerOptions & { schema?: string };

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

const respellings: Record<number, (text: string) => RawCell> = {
  [builtins.BYTEA]: (text) => Buffer.from(text.slice(2), "hex"),
  [builtins.TIMESTAMPTZ]: withoutOddOffset,
};

interface Copying {
  sendCopyFromChunk(bytes: Buffer): void;
  endCopyFrom(): void;
  sendCopyFail(reason: string): void;
}

/** The calls that the client makes on a query of one's own making. */
interface Exchange {
  submit(connection: pg.Connection & Copying): void;
  handleCopyInResponse?(connection: Copying): void;
  handleRowDescription?(message: { fields: pg.FieldDef[] }): void;
  handleDataRow?(message: { fields: RawCell[] }): void;
  handleCommandComplete?(message: { text: string }): void;
}

async function openClient(options: DriverOptions): Promise<pg.Client> {
  const { host, port = 5432, database, user, password = "", encryption } = options;
  const client = new pg.Client({
    host,
    port,
    database,
    user,
    password: () => password,
    ssl: encryption ? { rejectUnauthorized: encryption.verify, ca: authoritiesOf(encryption) } : false,
    application_name: "Samovar",
    keepAlive: true,
    keepAliveInitialDelayMillis: 60_000,
    connectionTimeoutMillis: CONNECT_SECONDS * 1000,
  });
  try {
    await client.connect();
    return client;
  } catch (error) {
    client.connection.stream.destroy();
    const unsupported = messageOf(error) === "The server does not support SSL connections";
    if (unsupported && encryption?.optional) return openClient({ ...options, encryption: undefined });
    throw error;
  }
}

/** A server notices a closed socket only when it next writes to it, so it is asked to stop as well. */
function cancel(client: pg.Client): void {
  const { processID, secretKey } = client as unknown as Record<string, number>;
  const request = Buffer.alloc(16);
  [16, 80877102, processID, secretKey].forEach((word, index) => request.writeInt32BE(word, index * 4));
  const socket = createConnection({ host: client.host, port: client.port, timeout: 1000 });
  socket.on("error", () => {}).on("timeout", () => socket.destroy());
  socket.end(request).resume();
}

/** The detail of an error names the key or row at fault. */
function explained(error: unknown): unknown {
  if (error instanceof pg.DatabaseError && error.detail) error.message += `. ${error.detail}`;
  return error;
}

export async function connect(options: DriverOptions): Promise<Driver> {
  const client = await openClient(options);
  let lost: Error | undefined;
  client.on("error", (error) => (lost ??= error));

  const exchange = (handlers: Exchange) =>
    new Promise<void>((resolve, reject) => {
      if (lost) return reject(lost);
      const ignore = () => {};
      const refuseCopy = (connection: Copying) => connection.sendCopyFail("COPY FROM STDIN cannot be used here");
      client.query({
        handleRowDescription: ignore,
        handleDataRow: ignore,
        handleCommandComplete: ignore,
        handleEmptyQuery: ignore,
        handleCopyData: ignore,
        handleCopyInResponse: refuseCopy,
        handleError: (error: Error) => reject(explained(error)),
        handleReadyForQuery: () => resolve(),
        ...handlers,
      } as unknown as pg.Submittable);
    });

  async function namesOfTypes(ids: number[]): Promise<Map<RawCell, string>> {
    const names = new Map<RawCell, string>();
    if (ids.length === 0) return names;
    await exchange({
      submit: (connection) =>
        connection.query(`SELECT id, format_type(id, NULL) FROM unnest('{${ids.join()}}'::oid[]) id`),
      handleDataRow: ({ fields: [id, name] }) => void names.set(id, name as string),
    });
    return names;
  }

  return {
    async describe(sql) {
      let described: pg.FieldDef[] = [];
      await exchange({
        submit(connection) {
          connection.parse({ name: "", text: asScript([sql], postgres), types: [] }, true);
          connection.describe({ type: "S", name: "" }, true);
          connection.sync();
        },
        handleRowDescription: ({ fields }) => void (described = fields),
      });
      const others = await namesOfTypes(described.map(({ dataTypeID }) => dataTypeID).filter((id) => !typeNames[id]));
      return described.map(({ name, dataTypeID, dataTypeModifier }) => ({
        name,
        declared: typeNames[dataTypeID]?.(dataTypeModifier) ?? others.get(String(dataTypeID)) ?? "text",
      }));
    },
    query: (statements, types, batchRows) =>
      pulled(client.connection.stream, ({ emit, end }) => {
        const text = asScript(statements, postgres);
        const collector = new RowCollector(types, batchRows);
        let respelt: [number, (text: string) => RawCell][] = [];
        let statement = 0;
        exchange({
          submit: (connection) => connection.query(text),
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
      await exchange({
        submit: (connection) => connection.query(text),
        handleCommandComplete: (done) => void counts.push(Number(/\d+$/.exec(done.text) ?? 0)),
      });
      return counts;
    },
    async load(load, before) {
      const binary = binaryEncoder(load);
      const format = binary ? "binary" : "csv, NULL 'NULL'";
      await exchange({
        // The rows follow without waiting to be asked for: if the statement has failed, the server drops them.
        submit(connection) {
          connection.query(`${before}COPY ${load.table} (${columnList(load.targets)}) FROM STDIN (FORMAT ${format})`);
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
        },
        handleCopyInResponse() {},
      });
      return true;
    },
    async close(busy) {
      if (!busy && !lost) return client.end();
      if (!lost) cancel(client);
      client.connection.stream.destroy();
    },
  };
}
