// Many servers replace a refresh token when it is used, so the latest one must outlast the run.
import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";
import { saveFile } from "../../files/write-whole.ts";
import { withHomeFile } from "./home-file.ts";

export interface Tokens {
  access: string;
  /** When to ask for another, in milliseconds since 1970. Missing if the server did not say. */
  renewAt?: number;
  refresh?: string;
}

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

function sealed(tokens: Tokens, key: Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  const content = Buffer.concat([cipher.update(JSON.stringify(tokens)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), content]);
}

function unsealed(bytes: Buffer, key: Buffer, path: string): Tokens {
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const content = decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES));
    return JSON.parse(Buffer.concat([content, decipher.final()]).toString());
  } catch (error) {
    throw new Error(`The tokens in ${path} are damaged. Delete that file`, { cause: error });
  }
}

/**
 * The tokens that came of one refresh token, encrypted with it. Only one run at a time may `change` them, as a server takes
 * a second use of a refresh token for theft.
 */
export function tokenFile(account: string, firstRefreshToken: string) {
  const derived = scryptSync(firstRefreshToken, account, 48);
  const key = derived.subarray(0, 32);
  const name = `${derived.toString("hex", 32)}.tokens`;
  return (signal: AbortSignal, change: (kept?: Tokens) => Promise<Tokens>) =>
    withHomeFile(name, signal, async (content, path) => {
      const kept = content && unsealed(content, key, path);
      const tokens = await change(kept);
      if (tokens !== kept) await saveFile(path, sealed(tokens, key));
      return tokens;
    });
}
