import { messageOf, SettingError } from "../../../base/errors.ts";
import type { Json } from "../../formats/json/value.ts";
import { statusOf } from "../answer.ts";
import { findFirstNumber, NO_SUCH_PAGE } from "./first-number.ts";
import { demandKnownShape, demandLastPage, demandSoundPage, samePageAgain } from "./last-page.ts";
import { saysLast, saysMore } from "./more-pages.ts";
import type { AskForPage, Page } from "./page.ts";
import { hashOf } from "./page.ts";
import type { PagingSettings } from "./settings.ts";
import { addressWith, valueInAddress } from "./settings.ts";
import { demandSameEnd } from "./shifted-pages.ts";
import type { Earlier } from "./stated-totals.ts";
import { StatedTotals, totalOf } from "./stated-totals.ts";
import { unclear } from "../doubts.ts";

/** What a step has learnt about its server, and need not find out again for each row. */
export interface Learnt {
  firstNumber?: number;
}

/** A later page may leave out a list that is empty. */
function itemsOf({ pagePath }: PagingSettings, page: Page, isFirst: boolean): Json[] {
  const items = page.answer.status === 204 ? [] : page.at(pagePath);
  if (Array.isArray(items)) return items;
  if (items === null || (items === undefined && !isFirst)) return [];
  const lack = pagePath ? `The answer has no list at ${pagePath}` : "The answer is not a list";
  throw new SettingError("pagePath", `${lack}: ${page.quoted}. Check "Where in the JSON answer"`);
}

function chosenStart(given: PagingSettings, address: string): number | undefined {
  const written = valueInAddress(given, address) ?? "";
  return given.firstNumber ?? (/^\d+$/.test(written) ? Number(written) : undefined);
}

/** No item followed such a page when it was read, so none can have slipped onto it. */
const isKnownLast = ({ page, items }: { page: Page; items: Json[] }, fullSize: number, count: number) =>
  items.length < fullSize || saysMore(page) === false || totalOf(page) === count;

/** Pages that are asked for by their number, or by that of their first item. */
export async function* countedPages(
  given: PagingSettings,
  address: string,
  ask: AskForPage,
  learnt: Learnt,
  isResumed: boolean,
) {
  const byPage = given.paging === "page";
  const chosen = chosenStart(given, address);
  const known = chosen ?? (byPage ? learnt.firstNumber : 0);
  const start = known === undefined ? await findFirstNumber(given, address, ask) : { number: known, read: undefined };
  const seen = new Set<string>();
  let before: { page: Page; items: Json[]; hash: string; number: number } | undefined;
  let count = 0;
  let fullSize = 0;
  const totals = new StatedTotals();

  /** At most this much was passed over, as it is not known here whether the server counts from 0 or 1. */
  function earlier(): Earlier {
    if (!isResumed && start.number <= 1) return { items: 0, pages: 0 };
    if (!byPage) return { items: start.number };
    return { items: seen.size > 1 ? start.number * fullSize : undefined, pages: start.number };
  }

  /** Undefined where the server refuses a page because it is past the last. */
  async function pageAt(number: number): Promise<Page | undefined> {
    try {
      return start.read?.get(number) ?? (await ask(addressWith(given, address, number)));
    } catch (error) {
      const status = statusOf(error) ?? 0;
      if (!before || !NO_SUCH_PAGE.includes(status) || saysMore(before.page)) throw error;
      if (saysLast(before.page) || totals.isReached(earlier())) return undefined;
      if (status !== 404) throw error;
      if (!given.checkLastPage) return undefined;
      throw unclear(
        "checkLastPage",
        `${messageOf(error)}. Nothing shows that all items have come. If that is how this server's pages end, turn off "Check the last page"`,
      );
    }
  }

  for (let number = start.number; ;) {
    const page = await pageAt(number);
    if (!page) return totals.demandAll(given, before!.page, earlier());
    const items = itemsOf(given, page, !before);
    if (items.length === 0) demandLastPage(given, page, before?.page, page.at(given.pagePath) !== undefined);
    else demandSoundPage(given, page, before?.page);
    if (before && given.checkShifts && (items.length > 0 || !isKnownLast(before, fullSize, count))) {
      const again = await ask(addressWith(given, address, before.number));
      demandSoundPage(given, again, before.page);
      demandSameEnd(before.items, itemsOf(given, again, false));
    }
    if (items.length === 0) {
      totals.note(page, items);
      totals.demandAll(given, page, earlier());
      if (before && !isKnownLast(before, fullSize, count) && !saysLast(before.page) && !totals.isReached(earlier()))
        demandKnownShape(given, page, before.page);
      return;
    }
    const hash = hashOf(items);
    if (seen.has(hash)) {
      // Some servers give their last page for any later one. So do those that ignore the parameter, or limit it.
      const wasLast = items.length < fullSize || saysMore(page) === false || (seen.size === 1 && given.mayBeOnePage);
      if (hash === before?.hash && (wasLast || (seen.size > 1 && !given.checkLastPage)))
        return totals.demandAll(given, page, earlier());
      throw repeated(seen.size, hash === before?.hash);
    }
    if (!byPage && chosen === undefined && seen.size === 1 && hashOf([items[0]]) === hashOf(before!.items.slice(-1))) {
      throw unclear(
        "firstNumber",
        `The second page starts with the item that ends the first. Set "Count from" to the number of the server's first item, such as 1`,
      );
    }
    // Two different pages prove the numbering, where a server may give its only page under any number.
    if (seen.add(hash).size === 2 && chosen === undefined) learnt.firstNumber = start.number;
    totals.note(page, items);
    yield { page, place: { number } };
    before = { page, items, hash, number };
    count += items.length;
    fullSize = Math.max(fullSize, items.length);
    number += byPage ? 1 : items.length;
  }
}

function repeated(pages: number, isLatest: boolean): Error {
  if (!isLatest) return new Error("The server gives an earlier page again. Check the paging settings");
  if (pages === 1) return samePageAgain();
  return unclear(
    "checkLastPage",
    `The server gives the same page again. If that is how its pages end, turn off "Check the last page"`,
  );
}
