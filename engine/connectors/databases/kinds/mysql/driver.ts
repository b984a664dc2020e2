import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import type * as Mysql from "mysql2";
import type { Column } from "../../../../data/column.ts";
import { asText } from "../../../../data/column.ts";
import { TextColumn } from "../../../../data/text-column.ts";
import { errorCode } from "../../../../base/errors.ts";
import { mysql } from "./dialect.ts";
import type { Driver, ServerOptions, RawRows } from "../../drivers/driver.ts";
import { CONNECT_SECONDS } from "../../drivers/driver.ts";
import { encodeLines, partsOf } from "../../../formats/text/load-text.ts";
import { asScript, isProcedureCall } from "../../drivers/sql-text.ts";
import type { Packet } from "./rows.ts";
import { PacketRows } from "./rows.ts";
import { pulled, widthError } from "../../drivers/raw-rows.ts";
import { hexOf } from "../../../formats/text/load-text.ts";
import type { Load } from "../../../formats/text/load-text.ts";
import { authoritiesOf } from "../../../../base/system/authorities.ts";

type DriverOptions = ServerOptions & { zeroDatesAreNull?: boolean };

const { createConnection, Types } = createRequire(import.meta.url)("mysql2") as typeof Mysql;

const BINARY_CHARACTERS = 63;
const UNSIGNED = 32;
const ZERO = "0".charCodeAt(0);
const PACKET_BYTES = 2 ** 17;

/** MySQL and MariaDB each have their own errors for a `LOAD DATA LOCAL` that is turned off, or is into a join's view. */
const LOADING_IS_OFF = [1148, 1221, 1288, 3948, 3950, 4166];

const typeNames: Record<number, string> = {
  [Types.SHORT]: "int",
  [Types.INT24]: "int",
  [Types.LONG]: "int",
  [Types.YEAR]: "year",
  [Types.FLOAT]: "float",
  [Types.DOUBLE]: "double",
  [Types.DATE]: "date",
  [Types.NEWDATE]: "date",
  [Types.DATETIME]: "datetime",
  [Types.TIMESTAMP]: "timestamp",
  [Types.TIME]: "time",
  [Types.JSON]: "json",
  [Types.NULL]: "text",
};

function declaredOf({ columnType = 0, columnLength = 0, decimals, flags, characterSet, orgName }: Mysql.FieldPacket) {
  const unsigned = (Number(flags) & UNSIGNED) !== 0;
  if (columnType === Types.TINY) return `tinyint(${columnLength})`;
  if (columnType === Types.BIT) return `bit(${columnLength})`;
  if (columnType === Types.LONGLONG) return unsigned && orgName ? "bigint unsigned" : "bigint";
  if (columnType === Types.NEWDECIMAL || columnType === Types.DECIMAL) {
    // The length counts a sign and a point.
    return `decimal(${columnLength - (unsigned ? 0 : 1) - (decimals > 0 ? 1 : 0)},${decimals})`;
  }
  if (columnType in typeNames) return typeNames[columnType];
  if (characterSet === BINARY_CHARACTERS) return "longblob";
  const isSized = columnType === Types.VAR_STRING || columnType === Types.STRING;
  return isSized ? `varchar(${Math.ceil(columnLength / 4)})` : "longtext";
}

/** Bits arrive as bytes, and a zero date is not a date. */
function respelt(column: Column, { columnType }: Mysql.FieldPacket, { zeroDatesAreNull }: DriverOptions): Column {
  if (columnType === Types.BIT) {
    const bits = TextColumn.fromSlices(asText(column).slices, "binary");
    const numbers = Array.from({ length: bits.length }, (_, row) => bits.get(row));
    return TextColumn.fromStrings(numbers.map((bytes) => bytes && String(BigInt(`0x${hexOf(bytes)}`))));
  }
  if (!zeroDatesAreNull || !/^(date|timestamp)/.test(typeNames[columnType ?? 0] ?? "")) return column;
  const { bytes, starts } = asText(column).slices;
  const isZero = (at: number) => bytes[at] === ZERO && bytes.toString("latin1", at, at + 10) === "0000-00-00";
  return starts.some(isZero) ? column.take(starts.map((at, row) => (isZero(at) ? -1 : row))) : column;
}

function openConnection(options: DriverOptions): Promise<Mysql.Connection> {
  const { host, port, database, user, password, encryption } = options;
  const { verify } = encryption ?? {};
  return new Promise((resolve, reject) => {
    const connection = createConnection({
      host,
      port,
      database,
      user,
      password,
      ssl: encryption && { rejectUnauthorized: verify, verifyIdentity: verify, ca: authoritiesOf(encryption) },
      charset: "UTF8MB4_GENERAL_CI",
      multipleStatements: true,
      connectTimeout: CONNECT_SECONDS * 1000,
      keepAliveInitialDelay: 60_000,
      // Values are in the text already.
      queryFormat: (text) => text,
    });
    // The driver names no host to TLS if given an address, and the certificate would be checked against "localhost".
    Object.assign(socketOf(connection), { _host: host });
    connection
      .on("error", () => {})
      .connect((error) => {
        if (!error) return resolve(connection);
        socketOf(connection).destroy();
        const unsupported = errorCode(error) === "HANDSHAKE_NO_SSL_SUPPORT" && encryption?.optional;
        if (unsupported) resolve(openConnection({ ...options, encryption: undefined }));
        else reject(error);
      });
  });
}

const socketOf = (connection: Mysql.Connection) => (connection as unknown as { stream: Socket }).stream;

/** A server goes on with a statement after its socket has closed, and holds its locks meanwhile. */
async function kill(thread: number, options: DriverOptions): Promise<void> {
  const other = await openConnection(options);
  other.query(`KILL ${thread}`, () => other.end());
}

function loadStatement({ table, targets, columns }: Load): string {
  const computed: string[] = [];
  const places = targets.map(({ quoted, declared }, index) => {
    const variable = `@value${index}`;
    if (columns[index].type === "binary") computed.push(`${quoted} = UNHEX(${variable})`);
    else if (/^bit\b/i.test(declared)) computed.push(`${quoted} = CAST(${variable} AS UNSIGNED)`);
    else return quoted;
    return variable;
  });
  return `LOAD DATA LOCAL INFILE 'rows' INTO TABLE ${table} CHARACTER SET utf8mb4
    FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' ESCAPED BY '' LINES TERMINATED BY X'0a'
    (${places.join()})${computed.length > 0 ? ` SET ${computed.join()}` : ""}`;
}

function* packets(load: Load): Generator<Buffer> {
  for (const part of partsOf(load)) {
    const { bytes } = encodeLines(part, mysql.loadStyle!);
    for (let at = 0; at < bytes.length; at += PACKET_BYTES) yield bytes.subarray(at, at + PACKET_BYTES);
  }
}

const refuseFile = () =>
  new Readable({
    read() {
      this.destroy(new Error("A server is never sent a file. Load it with Text file input and Table output"));
    },
  });

/** The state of a query that takes each packet of a result. It returns the state for the next one. */
type RowState = (packet: Packet, connection: unknown) => unknown;

export async function connect(options: DriverOptions): Promise<Driver> {
  const connection = await openConnection(options);
  let lost: Error | undefined;
  let failWaiting: (error: Error) => void = () => {};
  const lose = (error: Error) => failWaiting((lost ??= error));
  connection.on("error", lose);

  const call = <Result>(start: (done: (error: Error | null, result: Result) => void) => void) =>
    new Promise<Result>((resolve, reject) => {
      if (lost) return reject(lost);
      failWaiting = reject;
      start((error, result) => (error ? reject(error) : resolve(result)));
    });
  const send = <Result>(query: Mysql.QueryOptions) =>
    call<Result>((done) => connection.query(query, (error, result) => done(error, result as Result)));

  /** With LOCAL, the server skips or alters a bad row and only warns. */
  async function demandClean({ affectedRows, warningStatus }: Mysql.ResultSetHeader, rows: number): Promise<void> {
    if (affectedRows === rows && warningStatus === 0) return;
    const warnings = await send<{ Level: string; Code: number; Message: string }[]>({ sql: "SHOW WARNINGS" });
    const first = warnings.find(({ Level }) => Level !== "Note");
    if (!first && affectedRows === rows && warnings.length === warningStatus) return;
    const message = first?.Message.replace(/ at row \d+$/, "") ?? "The server did not store the row as it was sent";
    throw Object.assign(new Error(message), { errno: first?.Code, isWarning: true, stored: affectedRows });
  }

  /** What a procedure gives is known only by running it. */
  const firstColumns = (text: string) =>
    call<Mysql.FieldPacket[]>((done) => {
      let first: Mysql.FieldPacket[] | undefined;
      const query = connection.query(text).on("error", (error) => done(error, []));
      query.on("fields", (given: unknown) => (first ??= given as Mysql.FieldPacket[] | undefined));
      query.on("end", () => done(null, first ?? []));
    });

  return {
    async describe(sql) {
      const text = asScript([sql], mysql);
      const prepared = await call<unknown>((done) => connection.prepare(text, done));
      connection.unprepare(text);
      const isCall = options.readOnly && isProcedureCall(text);
      const columns = isCall ? await firstColumns(text) : (prepared as { columns: Mysql.FieldPacket[] }).columns;
      return columns.map((column) => ({ name: column.name, declared: declaredOf(column) }));
    },
    query: (statements, types, batchRows) =>
      pulled(connection, ({ emit, end }) => {
        if (lost) return end(lost);
        failWaiting = end;
        const rows = new PacketRows(types, batchRows);
        let fields: Mysql.FieldPacket[] = [];
        let statement = -1;
        const take = (): RawRows => {
          const taken = rows.take();
          if (taken.statements.length === 0) return taken;
          return { ...taken, columns: taken.columns.map((column, at) => respelt(column, fields[at], options)) };
        };
        const query = connection.query(asScript(statements, mysql));
        const states = query as unknown as { row: RowState };
        const ownRow = states.row.bind(query);
        const row: RowState = (packet, from) => {
          if (packet.isEOF()) return ownRow(packet, from);
          if (fields.length === types.length) rows.add(packet, statement);
          if (rows.isFull) emit(take());
          return row;
        };
        states.row = row;
        query.on("fields", (given: unknown) => {
          if (!given) return;
          fields = given as Mysql.FieldPacket[];
          statement++;
          if (fields.length !== types.length && !statements[0].isCall) end(widthError(fields.length, types));
        });
        query.on("error", end).on("end", () => end(fields.length === types.length ? emit(take()) : undefined));
      }),
    async execute(statements) {
      const query = { sql: asScript(statements, mysql), infileStreamFactory: refuseFile };
      const results = await send<{ affectedRows?: number } | { affectedRows?: number }[]>(query);
      return [results].flat().map(({ affectedRows = 0 }) => affectedRows);
    },
    async load(load, before) {
      const rest = packets(load);
      let first: Buffer | undefined;
      function* all() {
        if (first) yield first;
        yield* rest;
      }
      // Whatever file the server asks for, these rows are all that it gets; no other query offers it anything.
      const infileStreamFactory = () => Readable.from(all(), { highWaterMark: 1 });
      try {
        const sent = send<Mysql.ResultSetHeader[]>({ sql: before + loadStatement(load), infileStreamFactory });
        // Encoded while the server gets ready for it.
        const [results] = await Promise.all([sent, (async () => (first = rest.next().value))()]);
        await demandClean([results].flat().at(-1)!, load.rows.length);
        return true;
      } catch (error) {
        if (LOADING_IS_OFF.includes((error as { errno: number }).errno)) return false;
        throw error;
      }
    },
    async close(busy) {
      if (!busy && !lost) await new Promise((resolve) => connection.end(resolve));
      else if (!lost) kill(connection.threadId, options).catch(() => {});
      lose(new Error("The connection was closed"));
      connection.destroy();
      socketOf(connection).destroy();
    },
  };
}
