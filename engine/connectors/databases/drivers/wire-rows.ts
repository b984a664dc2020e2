import type { FieldType } from "../../../../shared/fields.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { RawRows } from "./driver.ts";
import { MOST_BATCH_BYTES } from "./raw-rows.ts";

const FIRST_ROWS = 256;

/**
 * Notes where each value lies in the bytes that a server sent, so that none becomes a JavaScript value. Each protocol adds
 * the loop over the values of a row.
 */
export abstract class WireRows {
  protected readonly types: FieldType[];
  /** Column by column, the starts and then the ends, each `room` long. The statements come last. */
  protected places!: Int32Array;
  protected room: number;
  /** Turns a position in the buffer of the present row into one in the batch's bytes. */
  protected shift = 0;
  readonly #batchRows: number;
  #chunks: Buffer[] = [];
  #chunk: Buffer | undefined;
  #bytes = 0;
  #rows = 0;

  constructor(types: FieldType[], batchRows: number) {
    this.types = types;
    this.#batchRows = batchRows;
    this.room = Math.min(batchRows, FIRST_ROWS);
    this.#makeRoom(this.room);
  }

  get isFull(): boolean {
    return this.#rows >= this.#batchRows || this.#bytes >= MOST_BATCH_BYTES;
  }

  take(): RawRows {
    const bytes = Buffer.concat(this.#chunks);
    const { places, room } = this;
    const rows = this.#rows;
    const part = (index: number) => places.subarray(index * room, index * room + rows);
    const columns = this.types.map((type, index) =>
      TextColumn.fromSlices(
        { bytes, starts: part(2 * index), ends: part(2 * index + 1) },
        type === "binary" ? type : "text",
      ),
    );
    this.#chunks = [];
    this.#chunk = undefined;
    this.#bytes = this.#rows = 0;
    this.#makeRoom(room);
    return { columns, statements: part(2 * this.types.length) };
  }

  /** Begins a row at `offset` of a buffer that will not change, and gives its number. */
  protected beginRow(buffer: Buffer, offset: number, statement: number): number {
    if (buffer !== this.#chunk) {
      this.#chunk = buffer;
      this.#chunks.push(buffer.subarray(offset));
      this.shift = this.#bytes - offset;
      this.#bytes += buffer.length - offset;
    }
    if (this.#rows === this.room) this.#makeRoom(this.#batchRows);
    this.places[2 * this.types.length * this.room + this.#rows] = statement;
    return this.#rows++;
  }

  #makeRoom(room: number): void {
    const parts = 2 * this.types.length + 1;
    const places = new Int32Array(parts * room);
    for (let part = 0; this.#rows > 0 && part < parts; part++) {
      places.set(this.places.subarray(part * this.room, part * this.room + this.#rows), part * room);
    }
    this.places = places;
    this.room = room;
  }
}
