// Files on a web server, which can only be read, each by its own address.
import { createHash } from "node:crypto";
import { SpillFile } from "../../data/spill-file.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { HttpResponse } from "../network/answer.ts";
import { bodyBytes, isSuccess, refusalOf } from "../network/answer.ts";
import { openHttp } from "../network/http.ts";
import { Dropped } from "../network/resuming.ts";
import { isNetworkError } from "../network/server-errors.ts";
import type { Facts, FileServer } from "./file-server.ts";
import { FOLDER, Replaced } from "./file-server.ts";
import type { WebSettings } from "./settings.ts";

const CHUNK_BYTES = 2 ** 18;
const MOST_COPIES = 16;
/** A job may be waiting for the page to change. */
const FRESH_IN_JOBS = 500;
const MISSING = [404, 410];
const BAD_RANGE = 416;

/** A page that is made for each request has no version to ask for again, so it is fetched once and kept. */
interface Copy {
  facts: Facts;
  bytes: SpillFile;
  path: string;
  fetchedAt: number;
  readers: number;
}

const COPIED = "sha256 ";

function validatorOf({ headers }: HttpResponse): string | undefined {
  const tag = String(headers.etag ?? "");
  return tag.startsWith('"') ? tag : headers["last-modified"]?.toString();
}

/** Where the bytes of an answer start in the file, and how long the whole is. */
function rangeOf({ status, headers }: HttpResponse) {
  if (status !== 206) return { start: 0, size: Number(headers["content-length"]) };
  const [, start, size] = /(\d+)-\d+\/(\d+)/.exec(String(headers["content-range"])) ?? [];
  return { start: Number(start), size: Number(size) };
}

const modifiedOf = ({ headers }: HttpResponse) => Date.parse(String(headers["last-modified"])) || 0;

const onlyRead = () => Promise.reject(new Error("files on a web server can only be read"));

/** The caller names the address itself. */
function withoutAddress(error: unknown): never {
  throw error instanceof Error && error.cause ? error.cause : error;
}

export async function openWeb(settings: WebSettings, environment: Environment): Promise<FileServer> {
  const http = await openHttp(
    { ...settings, attempts: 3, postRedirect: "stop" },
    environment,
    new AbortController().signal,
  );
  const origin = new URL(settings.address).origin;
  const freshFor = environment.data.flow.kind === "job" ? FRESH_IN_JOBS : Infinity;
  /** The latest comes last. */
  const copies: Copy[] = [];

  function ask<Result>(path: string, range: string | undefined, read: (response: HttpResponse) => Promise<Result>) {
    const headers = { "accept-encoding": "identity", ...(range && { range: `bytes=${range}` }) };
    return http.send({ method: "GET", url: origin + path, headers }, read).catch(withoutAddress);
  }

  async function keepCopy(path: string, response: HttpResponse): Promise<Copy> {
    if (!isSuccess(response)) throw await refusalOf(response);
    const bytes = new SpillFile();
    const hash = createHash("sha256");
    let size = 0;
    try {
      for await (const chunk of bodyBytes(response, response.url.pathname)) {
        size += bytes.append(chunk).length;
        hash.update(chunk);
      }
    } catch (error) {
      bytes.close();
      throw error;
    }
    const oldest = copies.length < MOST_COPIES ? -1 : copies.findIndex(({ readers }) => readers === 0);
    if (oldest >= 0) copies.splice(oldest, 1)[0].bytes.close();
    const facts = { size, modified: modifiedOf(response), folder: false, version: COPIED + hash.digest("base64") };
    copies.push({ path, facts, bytes, fetchedAt: Date.now(), readers: 0 });
    return copies.at(-1)!;
  }

  const fetchCopy = (path: string) => ask(path, undefined, (response) => keepCopy(path, response));

  async function* readCopy(path: string, { version }: Facts, start: number, end: number) {
    const copy = copies.find((each) => each.path === path && each.facts.version === version) ?? (await fetchCopy(path));
    if (copy.facts.version !== version) throw new Replaced();
    copy.readers++;
    try {
      for (let position = start; position < end; position += CHUNK_BYTES)
        yield copy.bytes.read({ position, length: Math.min(CHUNK_BYTES, end - position) });
    } finally {
      copy.readers--;
    }
  }

  async function* readRange(path: string, { version, size }: Facts, start: number, end: number) {
    let finish = () => {};
    const finished = new Promise<void>((resolve) => (finish = resolve));
    try {
      const response = await new Promise<HttpResponse>((resolve, reject) => {
        ask(path, `${start}-${end - 1}`, (answer) => {
          resolve(answer);
          return finished;
        }).catch(reject);
      });
      if ([...MISSING, BAD_RANGE].includes(response.status)) throw new Replaced();
      if (!isSuccess(response)) throw await refusalOf(response);
      const range = rangeOf(response);
      if (validatorOf(response) !== version || range.size !== size) throw new Replaced();
      if (range.start !== start || response.headers["content-encoding"] || (response.status !== 206 && end < size))
        throw new Error("it did not send the part of the file that was asked for");
      yield* response.chunks;
    } catch (error) {
      throw isNetworkError(error) ? new Dropped(error) : error;
    } finally {
      finish();
    }
  }

  return {
    seeks: true,

    test: () =>
      ask("/", "0-0", async (response) => {
        if (response.status === 401) throw await refusalOf(response);
        return origin;
      }),

    /** It asks with GET, as a signed address allows no HEAD. */
    async stat(path) {
      if (!path) return FOLDER;
      const kept = copies.findLast((each) => each.path === path);
      if (kept && Date.now() - kept.fetchedAt < freshFor) return kept.facts;
      const found = await ask(path, "0-0", async (response) => {
        if (MISSING.includes(response.status)) return undefined;
        if (response.status !== 206 && response.status !== BAD_RANGE) return (await keepCopy(path, response)).facts;
        const version = validatorOf(response);
        const { size } = rangeOf(response);
        const hasRanges = response.status === 206 && version && size > 0 && !response.headers["content-encoding"];
        return hasRanges ? { size, modified: modifiedOf(response), folder: false, version } : "whole";
      });
      return found === "whole" ? (await fetchCopy(path)).facts : found;
    },

    list: () => Promise.reject(new Error("a web server does not list its files")),
    read: (path, file, start, end) => (file.version.startsWith(COPIED) ? readCopy : readRange)(path, file, start, end),
    upload: onlyRead,
    rename: onlyRead,
    remove: onlyRead,
    makeFolder: onlyRead,

    async close() {
      for (const { bytes } of copies.splice(0)) bytes.close();
      await http.close();
    },
  };
}
