import { hash } from "node:crypto";

/** A name that is cut short ends with a hash of the whole, so that it stays distinct. */
export function shortened(name: string, bytes: number): string {
  if (Buffer.byteLength(name) <= bytes) return name;
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(bytes - 7));
  return `${name.slice(0, read)}_${hash("sha256", name).slice(0, 6)}`;
}

/** The name of a new column where its own is too long. PostgreSQL takes 63 bytes, and MySQL a little more. */
export const shortColumnName = (name: string) => shortened(name, 63);
