import type { FieldType } from "../../../../../shared/fields.ts";
import { TextColumn } from "../../../../data/text-column.ts";
import type { RawRows } from "../../drivers/driver.ts";
import { MOST_BATCH_BYTES } from "../../drivers/raw-rows.ts";

/** A row of the text protocol as the driver hands it over: each value is its length and then its bytes. */
export interface Packet {
  buffer: Buffer;
  offset: number;
  end: number;
  isEOF(): boolean;
}

const NULL = 0xfb;
const lengthBytes: Record<number, number> = { 0xfc: 2, 0xfd: 3, 0xfe: 8 };
const FIRST_ROWS = 256;

/** Notes where each value lies in the bytes that the server sent, so that none becomes a JavaScript value. */
export class PacketRows {
  readonly #types: FieldType[];
  readonly #batchRows: number;
  #room: number;
  /** Column by column, the starts and then the ends. The statements come last. */
  #places!: Int32Array;
  #chunks: Buffer[] = [];
  #chunk: Buffer | undefined;
  #bytes = 0;
  #shift = 0;
  #rows = 0;

  constructor(types: FieldType[], batchRows: number) {
    this.#types = types;
    this.#batchRows = batchRows;
    this.#room = Math.min(batchRows, FIRST_ROWS);
    this.#makeRoom(this.#room);
  }

  get isFull(): boolean {
    return this.#rows >= this.#batchRows || this.#bytes >= MOST_BATCH_BYTES;
  }

  add({ buffer, offset }: Packet, statement: number): void {
    if (buffer !== this.#chunk) {
      this.#chunk = buffer;
      this.#chunks.push(buffer.subarray(offset));
      this.#shift = this.#bytes - offset;
      this.#bytes += buffer.length - offset;
    }
    if (this.#rows === this.#room) this.#makeRoom(this.#batchRows);
    const places = this.#places;
    const room = this.#room;
    const shift = this.#shift;
    let place = this.#rows++;
    for (let left = this.#types.length; left > 0; left--, place += 2 * room) {
      let length = buffer[offset++];
      if (length === NULL) {
        places[place] = places[place + room] = -1;
        continue;
      }
      if (length > NULL) {
        const size = lengthBytes[length];
        length = buffer.readUIntLE(offset, Math.min(size, 6));
        offset += size;
      }
      places[place] = offset + shift;
      places[place + room] = (offset += length) + shift;
    }
    places[place] = statement;
  }

  take(): RawRows {
    const bytes = Buffer.concat(this.#chunks);
    const places = this.#places;
    const room = this.#room;
    const rows = this.#rows;
    const part = (index: number) => places.subarray(index * room, index * room + rows);
    const columns = this.#types.map((type, index) =>
      TextColumn.fromSlices(
        { bytes, starts: part(2 * index), ends: part(2 * index + 1) },
        type === "binary" ? type : "text",
      ),
    );
    this.#chunks = [];
    this.#chunk = undefined;
    this.#bytes = this.#rows = 0;
    this.#makeRoom(room);
    return { columns, statements: part(2 * this.#types.length) };
  }

  #makeRoom(room: number): void {
    const parts = 2 * this.#types.length + 1;
    const places = new Int32Array(parts * room);
    for (let part = 0; this.#rows > 0 && part < parts; part++) {
      places.set(this.#places.subarray(part * this.#room, part * this.#room + this.#rows), part * room);
    }
    this.#places = places;
    this.#room = room;
  }
}
