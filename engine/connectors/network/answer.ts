// Reading what a web server has answered.
import { STATUS_CODES } from "node:http";
import { messageOf } from "../../base/errors.ts";
import { quoted, withoutSecret } from "../../base/secrets.ts";
import { declaredEncoding, decodeText } from "../files/encoding.ts";
import { codingsOf, decompressed } from "./content-coding.ts";
import { unclear } from "./doubts.ts";

const MOST_TEXT_BYTES = 2 ** 28;
const MOST_ERROR_BYTES = 2 ** 16;

export type Headers = Record<string, string | string[] | undefined>;

export interface HttpResponse {
  status: number;
  /** By names in lower case. */
  headers: Headers;
  /** By names as the server spelt them. */
  speltHeaders: Headers;
  /** As they were sent, perhaps compressed. */
  chunks: AsyncIterable<Buffer>;
  /** Where it came from, after any redirects. */
  url: URL;
  /** The server may have acted on an earlier attempt, whose answer was lost. */
  resent: boolean;
  /** The token or key of an API that it was asked for with. */
  secret?: string;
}

/** Signing in to an API has failed. No request can work, so it is not a fault of the row in hand. */
export class NoToken extends Error {}

/** Some of an answer, without the token that some servers repeat in it. */
export const withoutToken = (text: string, { secret = "" }: Pick<HttpResponse, "secret">) =>
  withoutSecret(text, secret);

/** An address without its query, which may hold a key. */
export const placeOf = (url: URL) => url.origin + url.pathname;

export const isSuccess = ({ status }: HttpResponse) => status >= 200 && status < 300;

/** The body, uncompressed. For a file named as a gzip file, that compression is part of the content and stays. */
export function bodyBytes({ chunks, headers }: HttpResponse, fileName = ""): AsyncIterable<Buffer> {
  const codings = codingsOf(headers["content-encoding"]);
  const isContent = /\.t?gz$/i.test(fileName) && codings.length === 1 && codings[0].endsWith("gzip");
  return codings.length === 0 || isContent ? chunks : decompressed(chunks, codings);
}

/** The body, or as much of it as first passes `most` bytes. */
async function gathered(response: HttpResponse, most: number): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of bodyBytes(response)) {
    parts.push(chunk);
    size += chunk.length;
    if (size > most) break;
  }
  return Buffer.concat(parts);
}

/** The whole body, in `chosen`, else in the character set that the server or the document names, else in `usual`. */
export async function bodyText(response: HttpResponse, chosen?: string, usual = "UTF-8"): Promise<string> {
  const bytes = await gathered(response, MOST_TEXT_BYTES);
  if (bytes.length > MOST_TEXT_BYTES) throw new Error(`the answer is over ${MOST_TEXT_BYTES / 2 ** 20} MB`);
  const named = /charset\s*=\s*["']?([\w.:-]+)/i.exec(String(response.headers["content-type"]))?.[1];
  try {
    return decodeText(
      bytes,
      "its text",
      chosen || named || declaredEncoding(bytes) || usual,
      'Set "Encoding of the answer" to the right one',
    );
  } catch (error) {
    // The status matters, as a request that the server took should not be sent again.
    throw unclear("answerEncoding", `it answered ${response.status}, but ${messageOf(error)}`);
  }
}

/** The error for an answer whose status is a failure, with the start of what the server said. */
export async function refusalOf(response: HttpResponse): Promise<Error> {
  const { status, headers, url } = response;
  const answered = `it answered ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  if ((status === 301 || status === 302) && typeof headers.location === "string") {
    const message = `${answered}, which does not say whether it took the data. Send to ${placeOf(new URL(headers.location, url))}, or set "If a POST is redirected"`;
    return Object.assign(unclear("postRedirect", message), { status });
  }
  const said = await gathered(response, MOST_ERROR_BYTES).then((bytes) => quoted(bytes.toString()), messageOf);
  return Object.assign(new Error(said ? `${answered}: ${said}` : answered), { status });
}

/** The status that an error, or its cause, came from. */
export function statusOf(error: unknown): number | undefined {
  if (!(error instanceof Error)) return undefined;
  return "status" in error ? Number(error.status) : statusOf(error.cause);
}
