import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import type * as Mysql from "mysql2";
import { errorCode } from "../../../../base/errors.ts";
import { binaryOptions, binaryRespelling, isCutAsText, needsCatalog, respelt, resultColumn } from "./columns.ts";
import { UUID_COMMENT } from "./details.ts";
import { mysql } from "./dialect.ts";
import type { Driver, RawRows, ResultColumn, ServerOptions, Sql } from "../../drivers/driver.ts";
import { CONNECT_SECONDS } from "../../drivers/driver.ts";
import { encodeLines, partsOf } from "../../../formats/text/load-text.ts";
import { asScript, isProcedureCall } from "../../drivers/sql-text.ts";
import type { Packet } from "./rows.ts";
import { PacketRows } from "./rows.ts";
import { pulled, RowCollector, widthError } from "../../drivers/raw-rows.ts";
import type { Load } from "../../../formats/text/load-text.ts";
import { authoritiesOf } from "../../../../base/system/authorities.ts";
import { trafficOf } from "../../drivers/traffic.ts";

type DriverOptions = ServerOptions & { zeroDatesAreNull?: boolean };

const { createConnection } = createRequire(import.meta.url)("mysql2") as typeof Mysql;

const PACKET_BYTES = 2 ** 17;

/** MySQL and MariaDB each have their own errors for a `LOAD DATA LOCAL` that is turned off, or is into a join's view. */
const LOADING_IS_OFF = [1148, 1221, 1288, 3948, 3950, 4166];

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
  await new Promise((resolve) => other.query({ sql: `KILL ${thread}`, timeout: CONNECT_SECONDS * 1000 }, resolve));
  other.destroy();
}

function loadStatement({ table, targets, columns }: Load): string {
  const computed: string[] = [];
  const places = targets.map(({ quoted, declared }, index) => {
    const variable = `@value${index}`;
    if (columns[index].type === "binary") computed.push(`${quoted} = UNHEX(${variable})`);
    // As text, 0 would be the year 2000.
    else if (/^(bit|year)\b/i.test(declared)) computed.push(`${quoted} = CAST(${variable} AS UNSIGNED)`);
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
  const lose = (error: Error) => {
    lost ??= error;
    failWaiting(lost);
  };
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

  async function preparedColumns(text: string): Promise<Mysql.FieldPacket[]> {
    const prepared = await call<unknown>((done) => connection.prepare(text, done));
    connection.unprepare(text);
    return (prepared as { columns: Mysql.FieldPacket[] }).columns;
  }

  async function describeColumn(column: Mysql.FieldPacket): Promise<ResultColumn> {
    const result = resultColumn(column);
    if (!result.origin || !needsCatalog(column)) return result;
    const sql = `SELECT column_type, column_comment FROM information_schema.columns
      WHERE table_schema = ? AND table_name = ? AND column_name = ?`;
    const parameters = [column.schema!, column.orgTable, column.orgName].map((value) => ({
      type: "text" as const,
      value,
    }));
    const query = { sql: asScript([{ text: sql, parameters }], mysql), rowsAsArray: true };
    const [[declared, comment] = []] = (await send<unknown[][]>(query)).map((row) => row.map(String));
    if (comment === UUID_COMMENT) return { ...result, declared: "uuid" };
    return declared?.startsWith("enum(") ? { ...result, declared } : result;
  }

  let lastAsked: { text: string; columns: Mysql.FieldPacket[] } | undefined;

  /** None for what cannot be prepared, such as several statements. */
  async function columnsOf(sql: Sql): Promise<Mysql.FieldPacket[]> {
    if (lastAsked?.text !== sql.text) {
      lastAsked = { text: sql.text, columns: await preparedColumns(asScript([sql], mysql)).catch(() => []) };
    }
    return lastAsked.columns;
  }

  const textRows: Driver["query"] = (statements, types, batchRows) =>
    pulled(connection, ({ emit, end }) => {
      if (lost) return end(lost);
      failWaiting = end;
      const rows = new PacketRows(types, batchRows);
      let fields: Mysql.FieldPacket[] = [];
      let statement = -1;
      const take = (): RawRows => {
        const taken = rows.take();
        if (taken.statements.length === 0) return taken;
        return {
          ...taken,
          columns: taken.columns.map((column, at) => respelt(column, fields[at], options.zeroDatesAreNull)),
        };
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
    });

  /** Each statement takes two round trips. */
  const binaryRows =
    (columns: Mysql.FieldPacket[]): Driver["query"] =>
    (statements, types, batchRows) =>
      pulled(connection, ({ emit, end }) => {
        if (lost) return end(lost);
        failWaiting = end;
        const collector = new RowCollector(types, batchRows);
        function run(statement: number): void {
          if (statement === statements.length) {
            emit(collector.take());
            // The driver never starts the command that closes the statement, nor any after it, if it is paused now.
            connection.resume();
            return end();
          }
          const query = { sql: asScript([statements[statement]], mysql), ...binaryOptions(columns) };
          let respellings: ReturnType<typeof binaryRespelling>[] = [];
          let failed = false;
          const fail = (error: unknown) => {
            failed = true;
            end(error);
          };
          const execution = connection.execute(query).on("error", fail);
          execution.on("fields", (given: unknown) => {
            if (!given) return;
            respellings = (given as Mysql.FieldPacket[]).map((field) =>
              binaryRespelling(field, options.zeroDatesAreNull),
            );
            if (respellings.length !== types.length && !statements[0].isCall)
              fail(widthError(respellings.length, types));
          });
          execution.on("result", (row: unknown) => {
            if (!Array.isArray(row) || row.length !== types.length) return;
            for (let at = 0; at < row.length; at++) {
              const respell = respellings[at];
              if (respell && row[at] !== null) row[at] = respell(row[at] as never);
            }
            collector.add(row, statement);
            if (collector.isFull) emit(collector.take());
          });
          execution.on("end", () => {
            if (lost) return;
            connection.unprepare(query as never);
            if (!failed) run(statement + 1);
          });
        }
        run(0);
      });

  return {
    connectionId: connection.threadId,
    traffic: () => trafficOf(socketOf(connection)),
    async describe(sql) {
      const text = asScript([sql], mysql);
      const prepared = await preparedColumns(text);
      const isCall = options.readOnly && isProcedureCall(text);
      const columns = isCall ? await firstColumns(text) : prepared;
      const described: ResultColumn[] = [];
      for (const column of columns) described.push(await describeColumn(column));
      return described;
    },
    async *query(statements, types, batchRows) {
      const mayHaveFloats = types.includes("float") || statements[0].retyped;
      const columns = mayHaveFloats ? await columnsOf(statements[0]) : [];
      // What a procedure gives is not known beforehand.
      const isUnknown = mayHaveFloats && statements.length === 1 && isProcedureCall(statements[0].text);
      const read = isUnknown || columns.some(isCutAsText) ? binaryRows(columns) : textRows;
      yield* read(statements, types, batchRows);
    },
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
      const mustKill = busy && !lost;
      if (!busy && !lost) await new Promise((resolve) => connection.end(resolve));
      lose(new Error("The connection was closed"));
      connection.destroy();
      socketOf(connection).destroy();
      // It is waited for, as the process may end next.
      if (mustKill) await kill(connection.threadId, options).catch(() => {});
    },
  };
}
