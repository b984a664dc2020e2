import { SocketAddress } from "node:net";
import type { Field } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import { messageOf, ValueError } from "../../../base/errors.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, columnOf } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { decimalFromText, MOST_DECIMAL_DIGITS, narrow, placePoint } from "../../../data/exact.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Time } from "../../../data/time.ts";
import { shiftTime, timeFromMilliseconds } from "../../../data/time.ts";
import type { Reject, Value } from "../../../data/value.ts";
import { noteDecimals } from "../../../data/written-decimals.ts";
import { zoneOf } from "../../../data/zone.ts";
import { ByteReader, Damaged, Incomplete } from "./bytes.ts";
import type { Layout, StoredField } from "./header.ts";
import { layouts, readHeader, readStored } from "./header.ts";

const FIRST_BYTES = 2 ** 16;
const MOST_HEADER_BYTES = 2 ** 26;
const MOST_BATCH_BYTES = 2 ** 24;
const POINT = 46;

function readRow(reader: ByteReader, fields: StoredField[]): unknown[] {
  if (fields.length === 0) reader.flag();
  return fields.map(({ type, unconverted, index }) => {
    if (reader.flag()) return null;
    if (unconverted) return reader.text();
    if (!index) return readStored(reader, type);
    const position = reader.int();
    if (position < 0 || position >= index.length) throw new Damaged(`a field's list has no value ${position}`);
    return index[position];
  });
}

/** Java writes very large and very small decimals with an exponent. */
function plainDecimal(text: string): string {
  const [, sign, whole, fraction = "", exponent = "0"] = /^(-?)(\d+)(?:\.(\d+))?(?:E([+-]?\d+))?$/.exec(text) ?? [];
  if (whole === undefined) throw new ValueError({ reason: "is not a decimal", code: "NOT_A_DECIMAL", value: text });
  const scale = fraction.length - Number(exponent);
  if (Math.max(text.length, Math.abs(scale)) > MOST_DECIMAL_DIGITS)
    throw new ValueError({ reason: "has too many digits for a decimal", code: "OVERFLOW", value: text });
  return sign + placePoint(whole + fraction, scale);
}

function addressText(bytes: Buffer): string {
  if (bytes.length === 4) return bytes.join(".");
  if (bytes.length !== 16) throw new ValueError({ reason: "is not an internet address", code: "NOT_AN_ADDRESS" });
  return new SocketAddress({ family: "ipv6", address: bytes.toString("hex").match(/.{4}/g)!.join(":") }).address;
}

function timestampOf([milliseconds, nanoseconds]: [bigint, number], conventions: Conventions): Time {
  if (nanoseconds % 1000 !== 0 && conventions.secondFractions !== "milliseconds")
    throw new ValueError({ reason: "has nanoseconds, and a time holds microseconds", code: "TOO_PRECISE" });
  return shiftTime(timeFromMilliseconds(Number(milliseconds)), Math.floor(nanoseconds / 1000) % 1000);
}

/** Makes a column of the field `wanted` from values as they are stored. */
function columnMaker({ type, field, unconverted }: StoredField, wanted: Field, conventions: Conventions) {
  const zone = zoneOf(conventions.zone);
  // Stored times are instants. By way of the wall clock, an hour that a clock change repeats would be lost.
  const own: Field = field.type === "datetime" && wanted.type === "instant" ? { ...field, type: "instant" } : field;
  const timeOf = (instant: Time) => (own.type === "instant" ? instant : zone.toWall(instant));
  function valueOf(stored: unknown): Value {
    if (type === "integer") return narrow(stored as bigint);
    if (type === "float") return Number.isNaN(stored) ? "NaN" : (stored as number);
    if (type === "decimal") return plainDecimal(stored as string);
    if (type === "date") return timeOf(timeFromMilliseconds(Number(stored)));
    if (type === "timestamp") return timeOf(timestampOf(stored as [bigint, number], conventions));
    if (type === "address") return addressText(stored as Buffer);
    return stored === "" && conventions.emptyTextIsNull ? null : (stored as Value);
  }
  function typed(stored: unknown[], reject: Reject): Column {
    const values = stored.map((value, row) => {
      try {
        return value === null ? null : valueOf(value);
      } catch (error) {
        if (!(error instanceof ValueError)) throw error;
        reject(row, { ...error.failure, field: field.name });
        return null;
      }
    });
    if (type !== "decimal") return columnOf(own.type, values);
    const texts = values as (string | null)[];
    const column = columnOf(
      "decimal",
      texts.map((text) => (text === null ? null : decimalFromText(text))),
    );
    noteDecimals(asNumbers(column), TextColumn.fromStrings(texts).slices, POINT, field.scale);
    return column;
  }
  if (unconverted) {
    const convert = converter(unconverted, { ...unconverted, type: wanted.type }, conventions);
    return (stored: unknown[], reject: Reject) =>
      convert(TextColumn.fromStrings(stored.map((text) => (text as string | null) || null)), reject);
  }
  if (own.type === wanted.type) return typed;
  const convert = converter(own, wanted, conventions);
  return (stored: unknown[], reject: Reject) => convert(typed(stored, reject), reject);
}

export interface CubeRows {
  /** Its origins are the rows' numbers in the file. */
  batch: Batch;
  /** Values that their fields cannot hold. */
  failures: [row: number, failure: Failure][];
}

/** Reads the unpacked bytes of a serialised file, from any version of Kettle. */
export class CubeReader {
  layout: Layout = {};
  #stored: StoredField[] = [];
  readonly #label: string;
  readonly #chunks: AsyncIterator<Buffer>;
  #bytes: Buffer = Buffer.alloc(0);
  #hasEnded = false;

  private constructor(chunks: AsyncIterable<Buffer>, label: string) {
    this.#chunks = chunks[Symbol.asyncIterator]();
    this.#label = label;
  }

  /** Undefined if there are no bytes at all, as old versions write for no rows. */
  static async open(chunks: AsyncIterable<Buffer>, label: string): Promise<CubeReader | undefined> {
    const cube = new CubeReader(chunks, label);
    await cube.#fill(FIRST_BYTES);
    if (cube.#bytes.length === 0) return undefined;
    await cube.#readHeader();
    const object = cube.#stored.find(({ type }) => type === "object");
    if (object) throw new Error(`The field ${object.field.name} of ${label} holds Java objects, which cannot be read`);
    return cube;
  }

  get fields(): Field[] {
    return this.#stored.map(({ field }) => field);
  }

  async #fill(size: number): Promise<void> {
    const parts = [this.#bytes];
    for (let length = this.#bytes.length; length < size && !this.#hasEnded;) {
      const next = await this.#chunks.next();
      if (next.done) this.#hasEnded = true;
      else {
        parts.push(next.value);
        length += next.value.length;
      }
    }
    this.#bytes = Buffer.concat(parts);
  }

  /** How far the bytes in hand make sense in a layout. With one field, only the rows tell some layouts apart. */
  #tryLayout(layout: Layout) {
    const reader = new ByteReader(this.#bytes);
    let header: { stored: StoredField[]; end: number } | undefined;
    try {
      header = { stored: readHeader(reader, layout), end: reader.position };
      while (!reader.isAtEnd && reader.position < header.end + FIRST_BYTES) readRow(reader, header.stored);
      return { layout, header, fits: true };
    } catch (error) {
      if (!(error instanceof Damaged || error instanceof Incomplete)) throw error;
      const mayGoOn = error instanceof Incomplete && !this.#hasEnded;
      return { layout, header, fits: mayGoOn && header !== undefined, needsMore: mayGoOn && !header };
    }
  }

  async #readHeader(): Promise<void> {
    const tried = layouts.map((layout) => this.#tryLayout(layout));
    if (tried.some(({ needsMore }) => needsMore) && this.#bytes.length < MOST_HEADER_BYTES) {
      await this.#fill(this.#bytes.length * 4);
      return this.#readHeader();
    }
    const best = tried.find(({ fits }) => fits) ?? tried.find(({ header }) => header);
    if (!best?.header)
      throw new Error(`${this.#label} is damaged, or is not a serialised file of Kettle: its fields cannot be read`);
    this.layout = best.layout;
    this.#stored = best.header.stored;
    this.#bytes = this.#bytes.subarray(best.header.end);
  }

  async #nextRows(most: number, before: number): Promise<unknown[][]> {
    const rows: unknown[][] = [];
    for (let size = 0; rows.length < most && size < MOST_BATCH_BYTES;) {
      const reader = new ByteReader(this.#bytes);
      let end = 0;
      try {
        for (; rows.length < most; end = reader.position) rows.push(readRow(reader, this.#stored));
        this.#bytes = this.#bytes.subarray(end);
      } catch (error) {
        const row = before + rows.length + 1;
        if (error instanceof Damaged)
          throw new Error(`${this.#label} is damaged at row ${row}: ${error.message}`, { cause: error });
        if (!(error instanceof Incomplete)) throw error;
        this.#bytes = this.#bytes.subarray(end);
        if (this.#hasEnded && this.#bytes.length === 0) break;
        if (this.#hasEnded) throw new Error(`${this.#label} is cut off in the middle of row ${row}`, { cause: error });
        await this.#fill(Math.max(error.needed - end, this.#bytes.length * 2));
      }
      size += end;
    }
    return rows;
  }

  /** The rows, with the file's fields at `places` as the fields `wanted`. A place of -1 gives nulls. */
  async *read(
    places: number[],
    wanted: Field[],
    conventions: Conventions,
    batchRows: number,
  ): AsyncGenerator<CubeRows> {
    const makers = places.map((place, at) => {
      try {
        return columnMaker(this.#stored[place] ?? { field: wanted[at], type: "none" }, wanted[at], conventions);
      } catch (cause) {
        throw new Error(`The field ${wanted[at].name} of ${this.#label} cannot be read. ${messageOf(cause)}`, {
          cause,
        });
      }
    });
    for (let before = 0; ;) {
      const rows = await this.#nextRows(batchRows, before);
      if (rows.length === 0) return;
      const failures: CubeRows["failures"] = [];
      const reject: Reject = (row, failure) => void failures.push([row, failure]);
      const columns = places.map((place, at) =>
        makers[at](
          rows.map((row) => row[place] ?? null),
          reject,
        ),
      );
      yield { batch: Batch.of(columns, originRange(before + 1, rows.length)), failures };
      before += rows.length;
    }
  }
}
