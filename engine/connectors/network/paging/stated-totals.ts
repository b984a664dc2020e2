// Many servers say how many items or pages there are. Paging that ends elsewhere has lost items, or repeated them.
import type { Json } from "../../formats/json/value.ts";
import { JsonNumber, stringify } from "../../formats/json/value.ts";
import { unclear } from "../doubts.ts";
import type { Page } from "./page.ts";
import type { PagingSettings } from "./settings.ts";

/** The members in which an answer describes its list. */
const ABOUT = String.raw`^((_?meta(_?data)?|paging|pagination|page(_?info)?|info|d|data|result|response|hits)\.){0,2}`;
const ITEMS_NAME = String.raw`(total_?(count|items|item_?count|records|record_?count|results|entries|elements|rows|hits|size)|total\.value|num_?found|nb_?hits|@?odata\.count|__count|records_?total)`;
const ITEMS = new RegExp(`${ABOUT}${ITEMS_NAME}$`, "i");
const BESIDE_LIST = new RegExp(`^${ITEMS_NAME}$`, "i");
/** Beside this, the total counts the items that were not asked for too. */
const FILTERED = /^records_?filtered$/i;
const PAGES = new RegExp(`${ABOUT}((total|num|nb)_?pages|pages?_?count|last_?page|pages)$`, "i");
/** These may be other things: an amount, or the size of a page. */
const TOTAL = new RegExp(`${ABOUT}total$`, "i");
const COUNT = new RegExp(`${ABOUT}count$`, "i");
const OF_A_SALE = /(^|\.)(id|currency\w*|sub_?total|tax|amount)$/i;
const ITEMS_HEADER = /^(x-)?(wp-|pagination-)?total-?(count|items|records|results|entries|elements)?$/;
const PAGES_HEADER = /^(x-)?(wp-|pagination-)?(total-?pages|page-count)$/;
const PLAIN_TOTAL = /^((meta|paging|pagination)\.)?total$/i;

const wholeOf = (value: unknown) => {
  const text = value instanceof JsonNumber ? value.text : value;
  return typeof text === "string" && /^\d+$/.test(text) ? Number(text) : undefined;
};

const firstOf = (entries: Iterable<[string, unknown]>, name: RegExp) =>
  [...entries].map(([key, value]) => (name.test(key) ? wholeOf(value) : undefined)).find((each) => each !== undefined);

function statedItems(page: Page): number | undefined {
  const { facts, answer } = page;
  const parent = page.longestList?.path.replace(/[^.]*$/, "") ?? "";
  const beside = facts.flatMap(([path, value]): [string, Json][] =>
    path.startsWith(parent) ? [[path.slice(parent.length), value]] : [],
  );
  return (
    firstOf(facts, FILTERED) ??
    firstOf(facts, ITEMS) ??
    firstOf(beside, BESIDE_LIST) ??
    firstOf(Object.entries(answer.headers), ITEMS_HEADER) ??
    wholeOf(/^(?!bytes).*\/(\d+)$/.exec(String(answer.headers["content-range"]))?.[1])
  );
}

const statedPages = ({ facts, answer }: Page) =>
  firstOf(facts, PAGES) ?? firstOf(Object.entries(answer.headers), PAGES_HEADER);

/** The number of all items, if a page tells it. */
export const totalOf = (page: Page) => statedItems(page) ?? firstOf(page.facts, PLAIN_TOTAL);

/** Whether a page states more items than these, or more pages than one. */
export function statesMore(page: Page, items: number): boolean {
  const isSale = [...page.members.keys()].some((path) => OF_A_SALE.test(path));
  const total = totalOf(page) ?? (isSale ? undefined : firstOf(page.facts, TOTAL));
  if (total !== undefined) return total > Math.max(items, page.longestList?.length ?? 0);
  // A document has pages too.
  const isDocument = page.members.has("pages") && !page.members.has("page");
  return !isDocument && (statedPages(page) ?? 0) > 1;
}

/** The least and the most that pages have stated, as a total may change while they are read. */
class Stated {
  least = Infinity;
  most = -1;

  note(value: number | undefined): void {
    if (value === undefined) return;
    this.least = Math.min(this.least, value);
    this.most = Math.max(this.most, value);
  }

  get isKnown(): boolean {
    return this.most >= 0;
  }
}

/** What came before the first page that is read. Each is missing where it is not known. */
export interface Earlier {
  items?: number;
  pages?: number;
}

/** What the pages of one request say of their number, beside what has come. */
export class StatedTotals {
  readonly #items = new Stated();
  readonly #pages = new Stated();
  readonly #total = new Stated();
  readonly #count = new Stated();
  /** The sum of each number that the items have. */
  readonly #sums = new Map<string, number>();
  #isAmount = false;
  #hasList = false;
  #repeats = false;
  #latest: Json[] = [];
  #read = 0;
  #pagesRead = 0;
  #fullSize = 0;

  note(page: Page, items: Json[]): void {
    const { members } = page;
    // Past their last item, some servers count none.
    const note = (stated: Stated, value?: number) => stated.note(value === 0 ? undefined : value);
    note(this.#items, statedItems(page));
    note(this.#pages, statedPages(page));
    note(this.#count, firstOf(members, COUNT));
    const total = firstOf(members, TOTAL);
    note(this.#total, total);
    if (total) this.#noteAmounts(page, items, total);
    this.#hasList ||= page.listPaths.length > 0;
    if (items.length === 0) return;
    const idOf = (item: Json) => (item instanceof Map && item.has("id") ? stringify(item.get("id")!) : undefined);
    const id = idOf(items[0]);
    this.#repeats ||=
      id !== undefined && this.#latest.some((item) => idOf(item) === id && stringify(item) === stringify(items[0]));
    this.#latest = items;
    this.#read += items.length;
    this.#pagesRead++;
    this.#fullSize = Math.max(this.#fullSize, items.length);
  }

  #noteAmounts({ members }: Page, items: Json[], total: number): void {
    const sums = new Map<string, number>();
    for (const item of items) {
      for (const [key, value] of item instanceof Map ? item : []) {
        if (value instanceof JsonNumber && !/id$/i.test(key)) sums.set(key, (sums.get(key) ?? 0) + Number(value.text));
      }
    }
    for (const [key, sum] of sums) this.#sums.set(key, (this.#sums.get(key) ?? 0) + sum);
    // The amount of one page changes from page to page, or else is all that there is.
    const isOfPage = [...sums.values()].includes(total) && this.#total.least !== this.#total.most;
    this.#isAmount ||= isOfPage || [...members.keys()].some((path) => OF_A_SALE.test(path));
  }

  get #statedItems(): Stated | undefined {
    if (this.#items.isKnown) return this.#items;
    const isSum = [...this.#sums.values()].some((sum) => Math.round(sum) === this.#total.most);
    if (this.#total.isKnown && !this.#isAmount && !isSum) return this.#total;
    // With one page, a count above its items may be the size that was asked for.
    return this.#count.isKnown && this.#pagesRead > 1 ? this.#count : undefined;
  }

  #doubt(earlier: Earlier, emptyPages: number): string | undefined {
    if (!this.#hasList) return undefined;
    const items = this.#statedItems;
    const read = this.#read + (earlier.items ?? NaN);
    if (items && read < items.least) return `after only ${read} of the ${items.least} items that the server states`;
    if (items && this.#repeats && this.#read > items.most && items.most > this.#latest.length && items !== this.#count)
      return `after ${this.#read} items, some of them twice, where the server states ${items.most}`;
    if (items === this.#items && read >= items.least) return undefined;
    const pages = this.#pagesRead + emptyPages + (earlier.pages ?? NaN);
    // No items at all may be called one page.
    if (this.#pages.isKnown && Math.max(1, pages) < this.#pages.least)
      return `after only ${pages} of the ${this.#pages.least} pages that the server states`;
    return undefined;
  }

  /** Whether as many items or pages have come as the server states. */
  isReached(earlier: Earlier): boolean {
    const items = this.#statedItems ?? this.#count;
    const read = this.#read + (earlier.items ?? NaN);
    // A count that one page could hold may be that of each page.
    if (items.isKnown && (items === this.#items || items.most > this.#fullSize || this.#pagesRead === 1))
      return read >= items.most;
    return this.#pages.isKnown && this.#pagesRead + (earlier.pages ?? NaN) >= this.#pages.most;
  }

  /** Throws unless all has come. `emptyPages` are those that the server itself led to. */
  demandAll({ checkLastPage }: PagingSettings, last: Page, earlier: Earlier, emptyPages = 0): void {
    const doubt = checkLastPage && this.#doubt(earlier, emptyPages);
    if (!doubt) return;
    throw unclear(
      "checkLastPage",
      `The pages end ${doubt}: ${last.quoted}. If this server's total means something else, turn off "Check the last page"`,
    );
  }
}
