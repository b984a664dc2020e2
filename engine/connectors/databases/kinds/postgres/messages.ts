import { WireRows } from "../../drivers/wire-rows.ts";

/** The messages that carry rows, which are too many to leave to the client. Each is a letter, a length and a body. */

const HEAD_BYTES = 5;
const [DATA_ROW, COPY_DATA] = Buffer.from("Dd");

const int32At = (bytes: Buffer, at: number) =>
  (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];

/** Takes the row whose body starts `at` some bytes, which will not change. */
export type TakeRow = (bytes: Buffer, at: number) => void;

/** Cuts what a server sends into messages. While there is a `takeRow`, it gets the rows. */
export class MessageSplitter {
  takeRow: TakeRow | undefined;
  readonly #takeOther: (message: Buffer) => void;
  /** The parts of a message that has not all arrived. */
  #held: Buffer[] = [];
  #heldBytes = 0;
  #wanted = 0;

  constructor(takeOther: (message: Buffer) => void) {
    this.#takeOther = takeOther;
  }

  add(chunk: Buffer): void {
    let at = 0;
    while (this.#heldBytes > 0 && at < chunk.length) at += this.#complete(chunk.subarray(at));
    while (at + HEAD_BYTES <= chunk.length) {
      const end = at + sizeAt(chunk, at);
      if (end > chunk.length) break;
      this.#give(chunk, at, end);
      at = end;
    }
    if (at === chunk.length) return;
    this.#held = [chunk.subarray(at)];
    this.#heldBytes = chunk.length - at;
    this.#wanted = this.#heldBytes < HEAD_BYTES ? HEAD_BYTES : sizeAt(chunk, at);
  }

  /** Adds to the message that is held, first up to the end of its head. Gives the number of bytes that it has used. */
  #complete(bytes: Buffer): number {
    const part = bytes.subarray(0, this.#wanted - this.#heldBytes);
    this.#held.push(part);
    this.#heldBytes += part.length;
    if (this.#heldBytes === HEAD_BYTES) this.#wanted = sizeAt(Buffer.concat(this.#held), 0);
    if (this.#heldBytes === this.#wanted) {
      const message = Buffer.concat(this.#held);
      this.#held = [];
      this.#heldBytes = 0;
      this.#give(message, 0, message.length);
    }
    return part.length;
  }

  #give(bytes: Buffer, start: number, end: number): void {
    if (bytes[start] === DATA_ROW && this.takeRow) this.takeRow(bytes, start + HEAD_BYTES);
    else this.#takeOther(bytes.subarray(start, end));
  }
}

/** It is never less than the head, even from a server of another kind. */
const sizeAt = (bytes: Buffer, at: number) => Math.max(1 + (int32At(bytes, at + 1) >>> 0), HEAD_BYTES);

export const widthAt = (bytes: Buffer, at: number) => (bytes[at] << 8) | bytes[at + 1];

/** After the number of values, each is its length, or -1 for null, and then its bytes. */
export class DataRows extends WireRows {
  add(bytes: Buffer, at: number, statement: number): void {
    let place = this.beginRow(bytes, at, statement);
    const { places, room, shift } = this;
    at += 2;
    for (let left = this.types.length; left > 0; left--, place += 2 * room) {
      const length = int32At(bytes, at);
      at += 4;
      places[place] = length < 0 ? -1 : at + shift;
      places[place + room] = length < 0 ? -1 : (at += length) + shift;
    }
  }
}

/** What goes before some bytes of a `COPY`. The client would copy them to put it there. */
export function copyDataHead(length: number): Buffer {
  const head = Buffer.allocUnsafe(HEAD_BYTES);
  head[0] = COPY_DATA;
  head.writeInt32BE(length + HEAD_BYTES - 1, 1);
  return head;
}
