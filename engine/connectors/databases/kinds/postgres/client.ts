import { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import { createConnection } from "node:net";
import pg from "pg";
import { authoritiesOf } from "../../../../base/system/authorities.ts";
import { errorCode, messageOf } from "../../../../base/errors.ts";
import type { ServerOptions } from "../../drivers/driver.ts";
import { CONNECT_SECONDS } from "../../drivers/driver.ts";
import type { RawCell } from "../../drivers/raw-rows.ts";
import type { TakeRow } from "./messages.ts";
import { copyDataHead, MessageSplitter } from "./messages.ts";
import { PooledSession } from "./pooled-session.ts";

export type ClientOptions = ServerOptions & { pooler?: "transaction" | "none" };

interface Copying {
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
  /** Gets the rows as bytes, in place of `handleDataRow`. */
  takeRow?: TakeRow;
}

/** Stands between a client that has not connected yet and its socket, as it would make a string of every value. */
function splitMessages(client: pg.Client): MessageSplitter {
  const others = new EventEmitter();
  const splitter = new MessageSplitter((message) => others.emit("data", message));
  const connection = client.connection as unknown as { attachListeners(stream: EventEmitter): void };
  connection.attachListeners(others);
  connection.attachListeners = (socket) => socket.on("data", (chunk: Buffer) => splitter.add(chunk));
  return splitter;
}

async function openClient(options: ClientOptions): Promise<{ client: pg.Client; splitter: MessageSplitter }> {
  const { host, port, database, user, password = "", encryption } = options;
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
  const splitter = splitMessages(client);
  try {
    await client.connect();
    return { client, splitter };
  } catch (error) {
    client.connection.stream.destroy();
    const unsupported = messageOf(error) === "The server does not support SSL connections";
    if (unsupported && encryption?.optional) return openClient({ ...options, encryption: undefined });
    throw error;
  }
}

const keysOf = (client: pg.Client) => client as unknown as Record<"processID" | "secretKey", number>;

/** The errors of a statement that must run outside a transaction, or that ends transactions itself. */
const NEEDS_NO_TRANSACTION = ["25001", "2D000"];

/** A server notices a closed socket only when it next writes to it, so it is asked to stop as well. */
function cancel(client: pg.Client): Promise<void> {
  const { processID, secretKey } = keysOf(client);
  const request = Buffer.alloc(16);
  [16, 80877102, processID, secretKey].forEach((word, index) => request.writeInt32BE(word, index * 4));
  const socket = createConnection({ host: client.host, port: client.port, timeout: 1000 });
  socket.on("error", () => {}).on("timeout", () => socket.destroy());
  socket.end(request).resume();
  return new Promise((resolve) => socket.on("close", () => resolve()));
}

/** The detail of an error names the key or row at fault. */
function explained(error: unknown): unknown {
  if (error instanceof pg.DatabaseError && error.detail) error.message += `. ${error.detail}`;
  if (error instanceof pg.DatabaseError && error.message === "query_wait_timeout")
    error.message += ". The pooler had no session to spare";
  return error;
}

/** A connection that takes one message at a time, and keeps its settings even behind a pooler. */
export async function connectClient(options: ClientOptions) {
  const { client, splitter } = await openClient(options);
  const socket = client.connection.stream as Socket;
  let lost: Error | undefined;
  client.on("error", (error) => (lost ??= error));
  let isUtf8 = true;
  client.connection.on("parameterStatus", ({ parameterName, parameterValue }: Record<string, string>) => {
    if (parameterName === "client_encoding") isUtf8 = parameterValue === "UTF8";
  });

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
        submit(connection: pg.Connection & Copying) {
          splitter.takeRow = handlers.takeRow;
          handlers.submit(connection);
        },
      } as unknown as pg.Submittable);
    });

  function sendCopyData(bytes: Buffer): void {
    if (!socket.writable) return;
    socket.cork();
    socket.write(copyDataHead(bytes.length));
    socket.write(bytes);
    socket.uncork();
  }

  const inTransaction = () => client.getTransactionStatus() !== "I";
  let pooled = options.pooler === "transaction" ? new PooledSession() : undefined;
  let isDetected = options.pooler !== undefined;

  /** A pooler tells its clients a process number of its own making. */
  async function detectPooler(): Promise<void> {
    isDetected = true;
    await exchange({
      submit: (connection) => connection.query("SELECT pg_backend_pid()"),
      handleDataRow({ fields }) {
        if (Number(fields[0]) !== keysOf(client).processID) pooled = new PooledSession();
      },
    });
  }

  /** Sends statements, and then whatever `follow` adds. */
  async function send(text: string, handlers: Omit<Exchange, "submit">, follow?: Exchange["submit"]): Promise<void> {
    if (!isDetected) await detectPooler();
    const session = pooled;
    const message = session?.message(text);
    let wasIdle = false;
    const sending = (textOf: () => string) =>
      exchange({
        ...handlers,
        submit(connection) {
          connection.query(textOf());
          follow?.(connection);
        },
        handleCommandComplete(done) {
          if (!session || done.text !== "SET") handlers.handleCommandComplete?.(done);
        },
      });
    try {
      await sending(() => {
        wasIdle = !inTransaction();
        return message?.text(!wasIdle) ?? text;
      });
      message?.keep();
    } catch (error) {
      if (!session || !wasIdle || !NEEDS_NO_TRANSACTION.includes(errorCode(error) ?? "") || /^BEGIN\b/i.test(text))
        throw error;
      const alone = session.withoutSettings(text, error as Error);
      await sending(() => alone);
    }
  }

  /** Behind a pooler, only a transaction keeps the settings for the messages that follow. */
  async function withSettings(work: () => Promise<void>): Promise<void> {
    if (!isDetected) await detectPooler();
    if (!pooled) return work();
    // After an error, the state is known only once the server is ready again.
    await send("", {});
    if (inTransaction()) return work();
    await send("BEGIN", {});
    await work().finally(() => send("ROLLBACK", {}));
  }

  async function describe(text: string): Promise<pg.FieldDef[]> {
    let described: pg.FieldDef[] = [];
    await withSettings(() =>
      exchange({
        submit(connection) {
          connection.parse({ name: "", text: (pooled?.tag ?? "") + text, types: [] }, true);
          connection.describe({ type: "S", name: "" }, true);
          connection.sync();
        },
        handleRowDescription: ({ fields }) => void (described = fields),
      }),
    );
    return described;
  }

  async function close(busy: boolean): Promise<void> {
    // A pooler would close its own connection to the server to undo the transaction.
    if (!busy && !lost && pooled && inTransaction()) await send("ROLLBACK", {}).catch(() => {});
    if (!busy && !lost) return client.end();
    // The process may end as soon as this returns, and the request must have left by then.
    if (!lost) await cancel(client);
    socket.destroy();
  }

  return { send, sendCopyData, describe, close, socket, isUtf8: () => isUtf8, isPooled: () => pooled !== undefined };
}
