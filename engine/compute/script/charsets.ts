import { onFirstUse } from "../../base/on-first-use.ts";

export const charsets = onFirstUse<{
  decode(bytes: Buffer, encoding: string): string;
  encode(text: string, encoding: string): Buffer;
}>("iconv-lite");
