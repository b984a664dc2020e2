// Servers number their pages from 0 or from 1. Starting at the wrong one loses the first page, or reads it twice.
import type { Json } from "../../formats/json/value.ts";
import { stringify } from "../../formats/json/value.ts";
import { statusOf } from "../answer.ts";
import type { AskForPage, Page } from "./page.ts";
import { hashOf } from "./page.ts";
import type { PagingSettings } from "./settings.ts";
import { addressWith } from "./settings.ts";
import { unclear } from "../doubts.ts";

/** Statuses by which a server says that it has no such page. */
export const NO_SUCH_PAGE = [400, 404, 416, 422];

/** The number of the first page, and the pages that were read on the way and need not be asked for again. */
export async function findFirstNumber(given: PagingSettings, address: string, ask: AskForPage) {
  const read = new Map<number, Page>();
  let failure: unknown;

  /** Undefined where the answer tells nothing about the page. */
  async function itemsOf(number?: number): Promise<Json[] | undefined> {
    try {
      const page = await ask(addressWith(given, address, number));
      if (number !== undefined) read.set(number, page);
      const items = page.isJson ? page.at(given.pagePath) : undefined;
      return Array.isArray(items) ? items : items === null ? [] : undefined;
    } catch (error) {
      const status = statusOf(error);
      if (status === undefined) throw error;
      if (number === 1) failure = error;
      return NO_SUCH_PAGE.includes(status) ? [] : undefined;
    }
  }

  async function decide(): Promise<number | undefined> {
    const zero = await itemsOf(0);
    if (zero?.length === 0) return 1;
    const one = await itemsOf(1);
    // What is wrong with page 1 is told when it is read in its turn.
    if (!one && !failure) return zero ? 0 : 1;
    if (!one) throw failure;
    if (!zero) {
      const unnumbered = await itemsOf();
      return unnumbered && hashOf(unnumbered) === hashOf(one) ? 1 : undefined;
    }
    if (hashOf(zero) === hashOf(one)) return 1;
    const onPageOne = new Set(one.map(stringify));
    if (zero.some((item) => onPageOne.has(stringify(item)))) return undefined;
    // Items that change from one request to the next would make one page look like two.
    return hashOf((await itemsOf(0)) ?? []) === hashOf(zero) ? 0 : undefined;
  }

  const number = await decide();
  if (number !== undefined) return { number, read };
  throw unclear(
    "firstNumber",
    `The answers do not show whether the first page is 0 or 1. Set "Count from" to the server's first page`,
  );
}
