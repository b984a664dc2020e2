// Java's own classes for coding and hashing bytes.
import { createHash } from "node:crypto";
import { bytesOf, javaClass } from "./java-class.ts";
import { JavaString } from "./java-strings.ts";

function base64Encoder(isForUrls: boolean, isPadded = true) {
  function encoded(given: unknown): string {
    const text = bytesOf(given).toString(isForUrls ? "base64url" : "base64");
    return isPadded ? text.padEnd(Math.ceil(text.length / 4) * 4, "=") : text.replace(/=+$/, "");
  }
  return {
    encode: (given: unknown) => Buffer.from(encoded(given)),
    encodeToString: (given: unknown) => new JavaString(encoded(given)),
    withoutPadding: () => base64Encoder(isForUrls, false),
  };
}

const base64Decoder = (valid: RegExp) => ({
  decode(given: unknown): Buffer {
    const text = bytesOf(given).toString();
    if (!valid.test(text)) throw new Error(`${JSON.stringify(text.slice(0, 40))} is not base64`);
    return Buffer.from(text, "base64");
  },
});

export const Base64 = {
  getEncoder: () => base64Encoder(false),
  getUrlEncoder: () => base64Encoder(true),
  getDecoder: () => base64Decoder(/^[A-Za-z\d+/]*={0,2}$/),
  getUrlDecoder: () => base64Decoder(/^[\w-]*={0,2}$/),
  getMimeDecoder: () => base64Decoder(/^/),
};

export const MessageDigest = {
  getInstance(name: unknown) {
    const start = () => createHash(String(name).replace(/^SHA$/i, "SHA1").replace("-", ""));
    let hash = start();
    return {
      update: (given: unknown) => void hash.update(bytesOf(given)),
      reset: () => void (hash = start()),
      /** Java's bytes are signed. */
      digest(last?: unknown): Int8Array {
        const bytes = hash.update(last === undefined ? "" : bytesOf(last)).digest();
        hash = start();
        return Int8Array.from(bytes);
      },
    };
  },
};

/** From digits in a radix, or from a sign and bytes. */
function wholeNumber(first: unknown, second: unknown = 10): bigint {
  if (ArrayBuffer.isView(second)) return BigInt(Number(first)) * BigInt(`0x0${bytesOf(second).toString("hex")}`);
  const text = String(first);
  const digits = Array.from(text.replace(/^[-+]/, ""), (digit) => parseInt(digit, Number(second)));
  if (digits.length === 0 || digits.some(Number.isNaN)) throw new Error(`"${text}" is not a whole number`);
  const size = digits.reduce((sum, digit) => sum * BigInt(Number(second)) + BigInt(digit), 0n);
  return text.startsWith("-") ? -size : size;
}

function bigInteger(value: bigint) {
  const by = (work: (other: bigint) => bigint) => (other: unknown) => bigInteger(work(BigInt(String(other))));
  return {
    add: by((other) => value + other),
    subtract: by((other) => value - other),
    multiply: by((other) => value * other),
    divide: by((other) => value / other),
    mod: by((other) => ((value % other) + other) % other),
    pow: by((other) => value ** other),
    compareTo: (other: unknown) => Math.sign(Number(value - BigInt(String(other)))),
    intValue: () => Number(BigInt.asIntN(32, value)),
    toString: (radix = 10) => new JavaString(value.toString(radix)),
    [Symbol.toPrimitive]: () => String(value),
  };
}

export const BigInteger = javaClass((first: unknown = 0, second?: unknown) => bigInteger(wholeNumber(first, second)), {
  valueOf: (given: unknown) => bigInteger(wholeNumber(given)),
});

export const StandardCharsets = { UTF_8: "UTF-8", ISO_8859_1: "ISO-8859-1", US_ASCII: "US-ASCII" };
