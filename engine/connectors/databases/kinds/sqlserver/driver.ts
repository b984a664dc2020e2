import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import { Connection, Request } from "tedious";
import { messageOf } from "../../../../base/errors.ts";
import { describing, nationalText, sqlserver } from "./dialect.ts";
import { parseDeclared, shortestSingle } from "../../drivers/standard.ts";
import type { Driver, ServerOptions, ResultColumn, Sql } from "../../drivers/driver.ts";
import { CONNECT_SECONDS } from "../../drivers/driver.ts";
import { asScript, isPlain } from "../../drivers/sql-text.ts";
import type { RawCell } from "../../drivers/raw-rows.ts";
import { pulled, RowCollector } from "../../drivers/raw-rows.ts";
import { authoritiesOf } from "../../../../base/system/authorities.ts";
import { trafficOf } from "../../drivers/traffic.ts";

type DriverOptions = ServerOptions & { instance?: string };

interface Cell {
  value: unknown;
  metadata: { colName: string; dataLength?: number; scale?: number; type: { name: string } };
}

const EXACT_DIGITS = 15;
const MATCHED = "samovar_matched";

/** The driver keeps what a Date has no room for beside it, in seconds. */
function timeText(time: Date & { nanosecondsDelta?: number }, type: string): string {
  const iso = time.toISOString();
  const micros = String(Math.floor(Math.round((time.nanosecondsDelta ?? 0) * 1e7) / 10)).padStart(3, "0");
  if (type === "Date") return iso.slice(0, 10);
  return iso.slice(type === "Time" ? 11 : 0, 23) + micros + (type === "DateTimeOffset" ? "Z" : "");
}

function asCell({ value, metadata: { type, colName, dataLength, scale = 0 } }: Cell): RawCell {
  if (value === null || typeof value === "string" || value instanceof Uint8Array) return value;
  if (value instanceof Date) return timeText(value, type.name);
  if (type.name === "Real" || (type.name === "FloatN" && dataLength === 4)) return shortestSingle(value as number);
  if (typeof value !== "number" || !/Decimal|Numeric|Money/.test(type.name)) return String(value as number | boolean);
  if (type.name.includes("Money") && Math.abs(value) >= 1e11) {
    throw new Error(`${colName} has more digits than can be read from a money column. Cast it to decimal(19,4)`);
  }
  if (Math.abs(value) >= 10 ** (EXACT_DIGITS - scale)) {
    throw new Error(`${colName} has more digits than can be read from this query. Cast it to varchar`);
  }
  return String(Number(value.toPrecision(EXACT_DIGITS)));
}

function isWide(declared: string): boolean {
  const { name, size = 0 } = parseDeclared(declared);
  return (name === "decimal" || name === "numeric") && size > EXACT_DIGITS;
}

/** Text that is not national would be put into the database's own code page. */
const sentAs = (declared: string) =>
  isWide(declared) ? "varchar(42)" : /^((var)?char|text)\b/.test(declared) ? "nvarchar(max)" : declared;

/** The driver would sign in without TLS to a server that says it has none. */
function demandEncryption(connection: Connection): void {
  const negotiate = connection.performTlsNegotiation.bind(connection);
  connection.performTlsNegotiation = async (offer, signal) => {
    if (!["ON", "REQ"].includes(offer.encryptionString)) throw new Error("The server does not support TLS");
    await negotiate(offer, signal);
  };
}

/**
 * The driver gives TLS an IP address as the server's name, which Node refuses from version 25. With no name, Node checks
 * the certificate against "localhost", so the address is checked here, before the password is sent.
 */
function encryptByAddress(connection: Connection): void {
  const negotiate = connection.performTlsNegotiation.bind(connection);
  connection.performTlsNegotiation = (offer, signal) => {
    const { messageIo } = connection;
    const start = messageIo.startTls.bind(messageIo);
    messageIo.startTls = async (details, host, isTrusted) => {
      // A server may send its client on to another, by name.
      if (!isIP(host)) return start(details, host, isTrusted);
      await start(details, "", true);
      const socket = messageIo.securePair!.cleartext;
      // The name is checked only once the chain has been found good.
      const isVouchedFor = socket.authorized || String(socket.authorizationError) === "ERR_TLS_CERT_ALTNAME_INVALID";
      const fault = isVouchedFor
        ? checkServerIdentity(host, socket.getPeerCertificate())
        : new Error(`The server's certificate is not trusted (${String(socket.authorizationError)})`);
      if (fault && !isTrusted) throw fault;
    };
    return negotiate(offer, signal);
  };
}

function openConnection(options: DriverOptions): Promise<Connection> {
  const { host = "", port, instance, database, user = "", password = "", encryption } = options;
  const [, domain, userName = user] = /^(.+)\\(.+)$/.exec(user) ?? [];
  const connection = new Connection({
    server: host,
    authentication: domain
      ? { type: "ntlm", options: { domain, userName, password } }
      : { type: "default", options: { userName, password } },
    options: {
      ...(instance && !port ? { instanceName: instance } : { port }),
      database,
      appName: "Samovar",
      encrypt: encryption !== undefined,
      trustServerCertificate: !encryption?.verify,
      cryptoCredentialsDetails: { ca: authoritiesOf(encryption) },
      connectTimeout: CONNECT_SECONDS * 1000,
      requestTimeout: 0,
      // The most that an encrypted connection takes.
      packetSize: 16_383,
    },
  });
  if (encryption && !encryption.optional) demandEncryption(connection);
  if (encryption && isIP(host)) encryptByAddress(connection);
  return new Promise((resolve, reject) => {
    connection.on("error", reject).connect((error) => (error ? reject(firstOf(error)) : resolve(connection)));
  });
}

const firstOf = (error: unknown): unknown => (error instanceof AggregateError ? error.errors[0] : error);

export async function connect(options: DriverOptions): Promise<Driver> {
  const connection = await openConnection(options);
  let current: Request | undefined;

  const send = (text: string, onRow: (row: Cell[]) => void, onResult = () => {}) =>
    new Promise<number>((resolve, reject) => {
      const request = (current = new Request(text, (error, rows = 0) =>
        error ? reject(firstOf(error)) : resolve(rows),
      ));
      request.on("columnMetadata", onResult).on("row", (row: Cell[]) => {
        try {
          onRow(row);
        } catch (error) {
          reject(new Error(messageOf(error), { cause: error }));
          request.cancel();
        }
      });
      connection.execSqlBatch(request);
    });

  async function examine(sql: Sql) {
    const columns: ResultColumn[] = [];
    const errors: string[] = [];
    await send(describing(nationalText(asScript([sql], sqlserver)), "error_message"), (row) => {
      const [name, declared, error] = row.map(({ value }) => (value ?? "") as string);
      if (error) errors.push(error);
      else columns.push({ name, declared });
    });
    return { columns, errors };
  }

  /** The driver reads a decimal as a float, so the server is asked to send long ones as text, if it knows of them. */
  async function withExactDecimals(statements: Sql[]): Promise<string> {
    const { columns } = await examine(statements[0]);
    if (!columns.some(({ declared }) => isWide(declared))) return asScript(statements, sqlserver);
    const shape = columns.map(({ declared }, at) => `column${at} ${sentAs(declared)}`);
    const run = (sql: Sql) => `EXEC (${nationalText(asScript([sql], sqlserver))}) WITH RESULT SETS ((${shape.join()}))`;
    return statements.map(run).join(";\n");
  }

  return {
    stopsQueries: true,
    traffic: () => (connection.socket ? trafficOf(connection.socket) : 0),
    async describe(sql) {
      const { columns, errors } = await examine(sql);
      if (errors.length > 0) throw new Error(errors[0]);
      return columns;
    },
    async *query(statements, types, batchRows) {
      const { isCall } = statements[0];
      const hasNumbers = !isCall && (types.includes("decimal") || types.includes("integer"));
      const text = hasNumbers ? await withExactDecimals(statements) : asScript(statements, sqlserver);
      const socket = { pause: () => current?.pause(), resume: () => current?.resume() };
      let sent: Promise<void> | undefined;
      const rows = pulled(socket, ({ emit, end }) => {
        const collector = new RowCollector(types, batchRows);
        let statement = -1;
        const add = (row: Cell[]) => {
          if (isCall && row.length !== types.length) return;
          collector.add(row.map(asCell), statement);
          if (collector.isFull) emit(collector.take());
        };
        sent = send(text, add, () => statement++).then(() => end(emit(collector.take())), end);
      });
      try {
        yield* rows;
      } finally {
        // A request that has ended is not affected, and neither is the transaction.
        connection.cancel();
        await sent;
      }
    },
    async execute(statements) {
      const counted = (sql: Sql) =>
        isPlain(sql.text, sqlserver.syntax) ? [sql, { text: `SELECT @@ROWCOUNT AS ${MATCHED}` }] : sql;
      const counts: number[] = [];
      const total = await send(asScript(statements.flatMap(counted), sqlserver), ([{ value, metadata }]) => {
        if (metadata.colName === MATCHED) counts.push(Number(value));
      });
      return counts.length > 0 ? counts : [total];
    },
    // The driver's bulk load takes decimals only as floats.
    load: async () => false,
    close: async () => connection.close(),
  };
}
