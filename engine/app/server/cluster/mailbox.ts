import pg from "pg";
import { seal, unseal } from "../../../base/seal.ts";
import type { Postgres } from "../../../storage/server/postgres.ts";
import type { Say } from "../chore.ts";
import { Chore } from "../chore.ts";
import type { Member } from "./member.ts";

const CHANNEL = "samovar_messages";
/** A notification is lost while its connection is down. */
const POLL_MILLISECONDS = 1000;
const MOST_AT_ONCE = 100;

/**
 * Messages between members, through the store, since workers need not reach one another. Each arrives once and in order,
 * also across a restart of the store. They are encrypted, as a part of a run is sent the run's passwords.
 */
export class Mailbox<Message> {
  readonly #sql: Postgres;
  readonly #member: Member;
  readonly #onMessage: (message: Message, sender: string) => void;
  readonly #chores: { sending: Chore; reading: Chore; listening: Chore };
  readonly #keys = new Map<string, Buffer>();
  /** By sender, the number of the last batch that was read. A batch is sent again if the store's answer was lost. */
  readonly #read = new Map<string, number>();
  readonly #unsent: { recipient: string; number: number; messages: Message[]; isSealed?: boolean }[] = [];
  #batches = 0;
  #listener: pg.Client | undefined;

  constructor(sql: Postgres, member: Member, say: Say, onMessage: (message: Message, sender: string) => void) {
    this.#sql = sql;
    this.#member = member;
    this.#onMessage = onMessage;
    const chore = (name: string, work: () => Promise<void>) =>
      new Chore(name, say, () => work().then(() => POLL_MILLISECONDS));
    this.#chores = {
      sending: chore("Writing to other workers", () => this.#sendAll()),
      reading: chore("Reading from other workers", () => this.#readAll()),
      listening: chore("Listening to other workers", () => this.#listen()),
    };
    this.#chores.listening.wake();
    this.#chores.reading.wake();
  }

  send(recipient: string, message: Message): void {
    const last = this.#unsent.findLast((batch) => batch.recipient === recipient);
    if (last && !last.isSealed && last.messages.length < MOST_AT_ONCE) last.messages.push(message);
    else this.#unsent.push({ recipient, number: ++this.#batches, messages: [message] });
    this.#chores.sending.wake();
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#chores).map((chore) => chore.stop()));
    await this.#sendAll().catch(() => {});
    await this.#listener?.end();
  }

  async #keyFor(name: string): Promise<Buffer | undefined> {
    const key = this.#keys.get(name) ?? (await this.#member.keyFor(name));
    if (key) this.#keys.set(name, key);
    return key;
  }

  async #sendAll(): Promise<void> {
    while (this.#unsent.length > 0) {
      const [batch] = this.#unsent;
      const { recipient, number, messages } = batch;
      const key = await this.#keyFor(recipient);
      batch.isSealed = true;
      if (key) {
        await this.#sql.run(
          `WITH sent AS (INSERT INTO messages VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING) SELECT pg_notify(?, ?)`,
          ...[recipient, this.#member.name, number, seal(key, JSON.stringify(messages)), CHANNEL, recipient],
        );
      }
      this.#unsent.shift();
    }
  }

  async #readAll(): Promise<void> {
    const { name } = this.#member;
    const query = "SELECT sender, number, body FROM messages WHERE recipient = ? ORDER BY number LIMIT ?";
    const batches = (await this.#sql.all(query, name, MOST_AT_ONCE)) as {
      sender: string;
      number: number;
      body: Buffer;
    }[];
    for (const { sender, number, body } of batches) {
      const key = await this.#keyFor(sender);
      if (number <= (this.#read.get(sender) ?? 0)) continue;
      this.#read.set(sender, number);
      if (key) for (const message of JSON.parse(unseal(key, body).toString())) this.#onMessage(message, sender);
    }
    const removal = "DELETE FROM messages WHERE recipient = ? AND sender = ? AND number <= ?";
    for (const sender of new Set(batches.map((batch) => batch.sender)))
      await this.#sql.run(removal, name, sender, this.#read.get(sender)!);
    if (batches.length === MOST_AT_ONCE) this.#chores.reading.wake();
  }

  async #listen(): Promise<void> {
    if (this.#listener) return;
    const client = new pg.Client(this.#sql.settings);
    const drop = () => {
      if (this.#listener === client) this.#listener = undefined;
      void client.end();
    };
    client.on("error", drop);
    client.on("notification", ({ payload }) => payload === this.#member.name && this.#chores.reading.wake());
    try {
      await client.connect();
      await client.query(`LISTEN ${CHANNEL}`);
      this.#listener = client;
    } catch (error) {
      drop();
      throw error;
    }
  }
}
