import { SettingError } from "../../../base/errors.ts";
import { JsonNumber } from "../../formats/json/value.ts";
import {
  demandAllItems,
  demandKnownShape,
  demandLastPage,
  demandList,
  demandOnlyPage,
  demandSoundPage,
  samePageAgain,
} from "./last-page.ts";
import { namesNextPage, nextInLinkHeader, saysMore } from "./more-pages.ts";
import type { AskForPage, Page, PagePlace } from "./page.ts";
import type { PagingSettings } from "./settings.ts";
import { addressWith, valueInAddress } from "./settings.ts";
import type { Earlier } from "./stated-totals.ts";
import { StatedTotals } from "./stated-totals.ts";
import { unclear } from "../doubts.ts";

const MOST_EMPTY_PAGES = 1000;

/** The cursor or address that a page gives. It is null where the page says that there is none. */
function pointerOf({ paging, pagePath }: PagingSettings, page: Page): string | null | undefined {
  if (paging === "link") return nextInLinkHeader(page);
  const found = page.at(pagePath);
  if (found === null || found === false || found === "") return null;
  if (found instanceof JsonNumber) return found.text;
  if (found === undefined || typeof found === "string") return found;
  throw new SettingError("pagePath", `What the answer has at ${pagePath} is neither text nor a number`);
}

/** A relative address starts from where the page came from, which after a redirect is not where it was asked for. */
function resolved(pointer: string, { answer }: Page, first: string): string {
  const url = new URL(pointer, answer.url);
  if (url.origin === answer.url.origin || url.origin === new URL(first).origin) return url.href;
  throw new Error(`The next page is on another server, ${url.origin}`);
}

const STARTS_LATER = /[?&]\$?(page|offset|skip|start\w*|after|cursor|since_?id|page_?token)=(?![01*]?(&|$))/i;

/** Nothing is known of what came before an address that starts in the middle. */
function earlierThan(given: PagingSettings, first: string, from?: PagePlace): Earlier {
  const hasCursor = given.paging === "cursor" && /^(?![0*]?$)/.test(valueInAddress(given, first) ?? "");
  if (hasCursor || STARTS_LATER.test(first)) return {};
  return from?.itemsBefore ? { items: from.itemsBefore } : { items: 0, pages: 0 };
}

/** Pages of which each leads to the next, by a cursor or an address. */
export async function* linkedPages(given: PagingSettings, first: string, ask: AskForPage, from?: PagePlace) {
  const asked = new Set<string>();
  let before: Page | undefined;
  let count = 0;
  let items = from?.itemsBefore ?? 0;
  let emptyPages = 0;
  /** One address gives page after page, as the server keeps the position. */
  let scrolls = false;
  const totals = new StatedTotals();
  let allEmptyPages = 0;
  const demandAll = (last: Page) => totals.demandAll(given, last, earlierThan(given, first, from), allEmptyPages);

  for (let address = from?.address ?? first; ;) {
    const page = await ask(address);
    asked.add(address);
    count++;
    const place: PagePlace = { address, itemsBefore: items };
    items += page.items.length;
    const pointer = pointerOf(given, page);
    const next =
      pointer && (given.paging === "cursor" ? addressWith(given, first, pointer) : resolved(pointer, page, first));
    const isEmpty = page.items.length === 0 && (before ?? page).listPaths.length > 0;
    const staysHere = next === address;
    if (staysHere && before && !isEmpty && page.content === before.content) {
      // With only one page so far, it may be the parameter that the server ignores.
      if (count > 2 || given.mayBeOnePage || saysMore(page) === false) {
        demandLastPage(given, page, before, true);
        return demandAll(page);
      }
      throw samePageAgain();
    }
    totals.note(page, page.items);
    if (isEmpty) allEmptyPages++;
    scrolls ||= staysHere && !isEmpty;
    if (scrolls && page.answer.resent)
      throw new Error("An answer was lost, and the server has moved on to the page after it. Run it again");

    if (!next || (isEmpty && (staysHere || saysMore(page) === false))) {
      demandLastPage(given, page, before, pointer !== undefined);
      const isUnmarked = pointer === undefined && given.paging !== "link";
      if (isUnmarked && !before && !from?.itemsBefore) demandOnlyPage(given, page);
      if (isUnmarked && items > 0) demandAllItems(given, page, before, items);
      demandAll(page);
      if (!totals.isReached(earlierThan(given, first, from))) {
        demandKnownShape(given, page, before);
        if (isUnmarked) demandList(given, page, before);
      }
      if (
        pointer === undefined &&
        !before &&
        !from?.itemsBefore &&
        !isEmpty &&
        given.checkLastPage &&
        saysMore(page) !== false &&
        namesNextPage(page)
      )
        throw unclear(
          "checkLastPage",
          `The answer names a next page, but not where the paging looks for it: ${page.quoted}. Press Detect, or if there is no such page, turn off "Check the last page"`,
        );
      yield { page, place };
      return;
    }
    if (!staysHere && asked.has(next))
      throw new Error("The server leads back to an earlier page. Check the paging settings");
    demandSoundPage(given, page, before);
    emptyPages = isEmpty ? emptyPages + 1 : 0;
    if (emptyPages > MOST_EMPTY_PAGES && given.checkLastPage)
      throw unclear(
        "checkLastPage",
        `The server gave ${MOST_EMPTY_PAGES} empty pages in a row. To go on regardless, turn off "Check the last page"`,
      );
    yield { page, place };
    // An empty page shows too little of what a page looks like.
    if (!isEmpty || !before) before = page;
    address = next;
  }
}
