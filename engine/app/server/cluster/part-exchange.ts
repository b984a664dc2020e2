import type { PartEnd, PartKind } from "../../../base/threads/parts.ts";
import type { Postgres } from "../../../storage/server/postgres.ts";
import type { Say } from "../chore.ts";
import { patiently } from "../chore.ts";
import { Mailbox } from "./mailbox.ts";
import type { Member } from "./member.ts";
import type { JobQueue } from "./queues.ts";

/** What the queue has of a part. Its work is sent only to the worker that takes it. */
export interface PartJob {
  kind: PartKind;
  /** The member that has its run. */
  owner: string;
  /** The id of the run's attempt, and its version of the project. */
  run: string;
  version: string;
}

/** The process at one end of a part. */
export interface PartSide {
  receive(text: string): void;
  ended(end: PartEnd): void;
}

/** How that process reaches the other end. */
export interface PartLink {
  send(text: string): void;
  end(end: PartEnd): void;
}

type Message = { part: string; to: "owner" | "taker" } & ({ taken: true } | { text: string } | { end: PartEnd });

interface Open {
  side: PartSide;
  /** The member at the other end. Until there is one, messages wait. */
  other?: string;
  waiting: string[];
}

/** Connects runs here with the workers that do their parts, and parts here with their runs. */
export class PartExchange {
  readonly #member: Member;
  readonly #queue: JobQueue<PartJob>;
  readonly #say: Say;
  readonly #mailbox: Mailbox<Message>;
  readonly #open = { owner: new Map<string, Open>(), taker: new Map<string, Open>() };

  constructor(sql: Postgres, member: Member, queue: JobQueue<PartJob>, say: Say) {
    this.#member = member;
    this.#queue = queue;
    this.#say = say;
    this.#mailbox = new Mailbox(sql, member, say, (message, sender) => this.#receive(message, sender));
  }

  /** How many parts are being done here. */
  get taken(): number {
    return this.#open.taker.size;
  }

  offer(part: string, job: Omit<PartJob, "owner">, side: PartSide): PartLink {
    void patiently(this.#say, () => this.#queue.add([{ id: part, data: { ...job, owner: this.#member.name } }]));
    return this.#link("owner", part, { side, waiting: [] });
  }

  /** The owner accepts the first that takes a part, and ends any other. */
  take(part: string, { owner }: PartJob, side: PartSide): PartLink | undefined {
    if (this.#open.taker.has(part)) return undefined;
    this.#mailbox.send(owner, { part, to: "owner", taken: true });
    return this.#link("taker", part, { side, other: owner, waiting: [] });
  }

  /** Ends the parts whose other end is on a member that has gone silent. */
  async dropLost(): Promise<void> {
    const links = (["owner", "taker"] as const).flatMap((role) =>
      [...this.#open[role]].flatMap(([part, { other, side }]) => (other ? [{ role, part, other, side }] : [])),
    );
    if (links.length === 0) return;
    const heard = await this.#member.heard();
    for (const { role, part, other, side } of links) {
      if (heard.has(other) || !this.#open[role].has(part)) continue;
      const end = { how: "lost", reason: `Its worker, ${other}, died or was cut off` } as const;
      this.#end(role, part, end);
      side.ended(end);
    }
  }

  close(): Promise<void> {
    return this.#mailbox.close();
  }

  #link(role: Message["to"], part: string, open: Open): PartLink {
    this.#open[role].set(part, open);
    return {
      send: (text) => {
        if (this.#open[role].get(part) !== open) return;
        if (open.other) this.#mailbox.send(open.other, { part, to: otherRole(role), text });
        else open.waiting.push(text);
      },
      end: (end) => this.#end(role, part, end),
    };
  }

  #end(role: Message["to"], part: string, end: PartEnd): void {
    const other = this.#open[role].get(part)?.other;
    this.#open[role].delete(part);
    if (other) this.#mailbox.send(other, { part, to: otherRole(role), end });
  }

  #receive(message: Message, sender: string): void {
    const { part, to } = message;
    const open = this.#open[to].get(part);
    if ("taken" in message) {
      if (!open || open.other) return this.#mailbox.send(sender, { part, to: "taker", end: { how: "ended" } });
      open.other = sender;
      for (const text of open.waiting.splice(0)) this.#mailbox.send(sender, { part, to: "taker", text });
    } else if (open?.other === sender) {
      if ("text" in message) return open.side.receive(message.text);
      this.#open[to].delete(part);
      open.side.ended(message.end);
    }
  }
}

const otherRole = (role: Message["to"]) => (role === "owner" ? "taker" : "owner");
