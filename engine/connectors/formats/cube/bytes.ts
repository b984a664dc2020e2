// Values as Java's data streams hold them: big-endian, with a length before text and bytes.
import { isUtf8 } from "node:buffer";

const MOST_VALUE_BYTES = 500 * 2 ** 20;

/** The bytes cannot be what the format says they are. */
export class Damaged extends Error {}

/** The bytes in hand end too early. It takes at least `needed` of them to go on. */
export class Incomplete extends Error {
  readonly needed: number;

  constructor(needed: number) {
    super("it ends too early");
    this.needed = needed;
  }
}

export class ByteReader {
  readonly #bytes: Buffer;
  position = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get isAtEnd(): boolean {
    return this.position === this.#bytes.length;
  }

  #advance(count: number): number {
    if (this.position + count > this.#bytes.length) throw new Incomplete(this.position + count);
    this.position += count;
    return this.position - count;
  }

  flag(): boolean {
    const byte = this.#bytes[this.#advance(1)];
    if (byte > 1) throw new Damaged(`the byte ${byte} stands where 0 or 1 must`);
    return byte === 1;
  }

  int(): number {
    return this.#bytes.readInt32BE(this.#advance(4));
  }

  long(): bigint {
    return this.#bytes.readBigInt64BE(this.#advance(8));
  }

  double(): number {
    return this.#bytes.readDoubleBE(this.#advance(8));
  }

  bytes(most = MOST_VALUE_BYTES): Buffer | null {
    const length = this.int();
    if (length === -1) return null;
    if (length < 0 || length > most) throw new Damaged(`a value claims to be ${length} bytes long`);
    const start = this.#advance(length);
    return this.#bytes.subarray(start, start + length);
  }

  text(most?: number): string | null {
    const bytes = this.bytes(most);
    if (bytes && !isUtf8(bytes)) throw new Damaged("some text is not UTF-8");
    return bytes && bytes.toString();
  }
}

export class ByteWriter {
  #bytes = Buffer.allocUnsafe(4096);
  length = 0;

  get written(): Buffer {
    return this.#bytes.subarray(0, this.length);
  }

  /** It may replace the buffer, so call it before naming that. */
  #advance(count: number): number {
    if (this.length + count > this.#bytes.length)
      this.#bytes = Buffer.concat([this.written], (this.length + count) * 2);
    this.length += count;
    return this.length - count;
  }

  flag(value: boolean): void {
    const at = this.#advance(1);
    this.#bytes[at] = Number(value);
  }

  int(value: number): void {
    const at = this.#advance(4);
    this.#bytes.writeInt32BE(value, at);
  }

  long(value: number | bigint): void {
    const at = this.#advance(8);
    this.#bytes.writeBigInt64BE(BigInt(value), at);
  }

  double(value: number): void {
    const at = this.#advance(8);
    this.#bytes.writeDoubleBE(value, at);
  }

  bytes(value: Uint8Array): void {
    this.int(value.length);
    const at = this.#advance(value.length);
    this.#bytes.set(value, at);
  }

  text(value: string | undefined): void {
    if (value === undefined) this.int(-1);
    else this.bytes(Buffer.from(value));
  }
}
