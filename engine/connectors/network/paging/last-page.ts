// Some servers report an error with status 200. Such an answer leads to no next page, just as the real last one does.
import type { Json } from "../../formats/json/value.ts";
import { JsonNumber, stringify } from "../../formats/json/value.ts";
import { saysLast, saysMore } from "./more-pages.ts";
import { totalOf } from "./stated-totals.ts";
import type { Page } from "./page.ts";
import { isBlank } from "./page.ts";
import type { PagingSettings } from "./settings.ts";
import { unclear } from "../doubts.ts";

const ERROR =
  /^((meta|response|result|status)\.)?(errors?|error_?(code|message|msg)s?|err(code|msg)|fault|exception)(\.|$)/i;
const MESSAGE = /(^|\.)(message|msg|detail|reason|note|information|warning)$/i;
const ALL_IS_WELL = /^(0+|ok|none|success)$/i;
/** Members that tell how a request went. */
const OUTCOME =
  /(^|\.)(\w*(status|code)|state|result|ret|rc|errno|ok|success(ful)?|\w*(errors?|message|msg)|failures?|failed|timed_?out|partial)(\.|$)/i;
const TROUBLE = /error|fail|time[d _-]*out|unavailable|denied|exceeded|throttl|quota|rate.?limit|try again/i;
const IS_FINE = /^(0+|20[04]|ok|success(ful)?|done|completed?|finished)$/i;
const NO_MORE =
  /(^|[\W_])(no|zero|0)[ _-]?(more|further|data|records?|results?|items?|rows|entries|content|match\w*|\w+ found)|^(empty|eof|end)|last page/i;
/** The conventions of OData, Google, Amazon and Salesforce, by which a last page has no such member. */
const LEFT_OUT_AT_END = /(odata\.nextLink|__next|next_?page_?token|NextToken|nextRecordsUrl)\W*$/i;
/** Members that describe an answer, and are never the way to its next page. */
const DESCRIPTIVE =
  /(^|\.)(@odata\.context|kind|etag|object|ok|success|status|self(\.href)?|limit|per_?page|page_?size|request_?id)$/i;

const hasValue = (value: Json | undefined) => !isBlank(value);

const wordsOf = (value: Json | undefined) => (typeof value === "string" ? value : stringify(value ?? null));
const explainsEnd = (value: Json) => typeof value === "string" && NO_MORE.test(value) && !TROUBLE.test(value);

/** Whether a page without items tells of another outcome than the page before it, and not just that the items have ended. */
function hasOtherOutcome(page: Page, before: Page): boolean {
  const list = before.longestList;
  if (!list?.length || hasValue(page.members.get(list.path))) return false;
  // A sentence may count the page or its items.
  const gist = (value: Json | undefined) => wordsOf(value).replace(/(?<= )\d+|\d+(?= )/g, "");
  const changed = [...page.members].filter(([path, value]) => gist(value) !== gist(before.members.get(path)));
  const isExplained = changed.some(([, value]) => explainsEnd(value));
  return changed.some(([path, value]) => {
    const words = wordsOf(value);
    if (value === false) return /(^|\.)(ok|success(ful)?|status|result)$/i.test(path) && !isExplained;
    if (isBlank(value) || IS_FINE.test(words) || /[/?=]\S*=|^\w+:\/\//.test(words)) return false;
    if (typeof value === "string" && /^[\w .,:!-]+$/.test(value) && TROUBLE.test(value)) return true;
    // What stands inside `result` is judged by its own name.
    return !isExplained && OUTCOME.test(path.replace(/^result\./i, ""));
  });
}

function reportsError(page: Page, before: Page | undefined, itemsPath?: string): boolean {
  if (before && hasOtherOutcome(page, before)) return true;
  return [...page.members].some(([path, value]) => {
    if (path === itemsPath || (typeof value === "string" && ALL_IS_WELL.test(value))) return false;
    if (/^(ok|success)$/i.test(path)) return value === false;
    if (/^status$/i.test(path)) return /^"?(error|fail(ed|ure)?|[45]\d\d)"?$/i.test(stringify(value));
    const isNew = hasValue(value) && !hasValue(before?.members.get(path));
    return (
      isNew &&
      (ERROR.test(path) ||
        (MESSAGE.test(path) && !explainsEnd(value) && before !== undefined && page.items.length === 0))
    );
  });
}

function sharesMembers(page: Page, before: Page): boolean {
  const topKeys = ({ members }: Page) => [...members.keys()].map((path) => path.split(".")[0]);
  const known = new Set(topKeys(before));
  return topKeys(page).some((key) => known.has(key));
}

/** A last page may leave out an empty list, but then it has nothing else to say that is new. */
function isUnlike(page: Page, before: Page, marksEnd: boolean): boolean {
  if (page.answer.status === 204) return false;
  if (!before.isJson) return typeOf(page) !== typeOf(before);
  if (!page.isJson) return true;
  const lists = before.listPaths;
  if (lists.some((path) => Array.isArray(page.members.get(path)))) return false;
  if (lists.length === 0 && sharesMembers(page, before)) return false;
  return [...page.members].some(([path, value]) => {
    const earlier = before.members.get(path) ?? null;
    return hasValue(value) && (marksEnd ? isBlank(earlier) : stringify(value) !== stringify(earlier));
  });
}

const typeOf = ({ answer }: Page) => String(answer.headers["content-type"]).split(";")[0];

const isPending = ({ answer, items, members }: Page) =>
  items.length === 0 &&
  (answer.status === 202 || /^"(pending|processing|queued|running)"$/i.test(stringify(members.get("status") ?? null)));

function doubtAbout(page: Page, before: Page | undefined, marksEnd: boolean): string | undefined {
  if (reportsError(page, before)) return "reports an error";
  if (saysMore(page)) return "says that there is more";
  if (isPending(page)) return "says that it is not ready";
  if (page.answer.status === 206 && before?.answer.status === 200) return "says that it is only a part (status 206)";
  return before && isUnlike(page, before, marksEnd) ? "is unlike the page before it" : undefined;
}

/** The path of the list that the page before had, if this page has null there. Some servers leave an empty list out, so only null is in doubt. */
const lostList = (page: Page, before: Page | undefined) =>
  page.items.length === 0 ? before?.listPaths.find((path) => page.members.get(path) === null) : undefined;

/** Throws if a page that leads on reports an error or has lost its list, as some or all of its items are then missing. */
export function demandSoundPage(given: PagingSettings, page: Page, before: Page | undefined): void {
  if (!given.checkLastPage) return;
  const hasError = reportsError(page, before, given.pagePath?.replace(/^\$\.|\[\*\]$/g, ""));
  const lost = lostList(page, before);
  if (!hasError && !lost) return;
  throw unclear(
    "checkLastPage",
    `A page ${hasError ? "reports an error" : `leads on, but has null for its list ${lost}`}: ${page.quoted}. If this server's pages are like that, turn off "Check the last page"`,
  );
}

/** Throws unless a page that leads nowhere looks like the last. `marksEnd` is for one that says so, as with null. */
export function demandLastPage(given: PagingSettings, page: Page, before: Page | undefined, marksEnd: boolean): void {
  const doubt = given.checkLastPage && doubtAbout(page, before, marksEnd);
  if (!doubt) return;
  throw unclear(
    "checkLastPage",
    `The answer leads to no next page, but ${doubt}: ${page.quoted}. If this server's last page is like that, turn off "Check the last page"`,
  );
}

/** Throws if a later page, such as `{}`, has neither a list nor any other member of the page before it. */
export function demandKnownShape(given: PagingSettings, page: Page, before: Page | undefined): void {
  if (!given.checkLastPage || given.mayLackItems || !before?.listPaths.length) return;
  if (page.listPaths.length > 0 || sharesMembers(page, before) || saysLast(page)) return;
  throw unclear(
    "mayLackItems",
    `A later page has neither the list nor anything else of the page before it, and nothing shows that all items have come: ${page.quoted}. If this server's last page is like that, turn on "An answer without items may leave their list out"`,
  );
}

/** Throws if a later page, such as `{"data": null}`, has neither its list nor a word of where the next page is. */
export function demandList(given: PagingSettings, page: Page, before: Page | undefined): void {
  const lost = lostList(page, before);
  if (!lost || !given.checkLastPage || given.mayLackItems || saysLast(page)) return;
  throw unclear(
    "mayLackItems",
    `A later page has null for its list ${lost} and nothing at ${given.pagePath}, and nothing shows that all items have come: ${page.quoted}. If this server's last page is like that, turn on "An answer without items may leave their list out"`,
  );
}

/**
 * Throws if a page with items leaves out the way to the next, and nothing shows it to be the last. That it is short shows
 * nothing, as servers cap the size of their pages.
 */
export function demandAllItems(given: PagingSettings, page: Page, before: Page | undefined, read: number): void {
  if (!given.checkLastPage || saysMore(page) === false || (!before && given.mayBeOnePage)) return;
  const { pagePath = "" } = given;
  const total = totalOf(page) ?? (before && totalOf(before));
  if (total !== undefined) {
    if (total <= read) return;
    throw unclear(
      "checkLastPage",
      `The answer has nothing at ${pagePath}, after only ${read} of ${total} items: ${page.quoted}. If this server's last page is like that, turn off "Check the last page"`,
    );
  }
  if (given.endsUnmarked || page.items.length === 0 || LEFT_OUT_AT_END.test(pagePath)) return;
  throw unclear(
    "endsUnmarked",
    `The answer has items but nothing at ${pagePath}, and no total shows that all have come: ${page.quoted}. If this server's last page is like that, turn on "The last page just leaves it out"`,
  );
}

/** Throws if a first page with nothing at the path has anything else that may be the cursor or address. */
export function demandOnlyPage({ mayBeOnePage, pagePath, paging }: PagingSettings, page: Page): void {
  if (mayBeOnePage || saysMore(page) === false) return;
  const isCount = (value: Json) => value instanceof JsonNumber && Number(value.text) === page.items.length;
  const others = [...page.members]
    .filter(([path, value]) => hasValue(value) && !Array.isArray(value) && !DESCRIPTIVE.test(path))
    .filter(([path, value]) => !(isCount(value) && /total|count|size/i.test(path)))
    .map(([path]) => path);
  if (page.answer.headers.link) others.push("a Link header");
  // A path into the items, as in `data[-1].id`, can only be missing from a page that has some by mistake.
  if (/\[-?\d+\]/.test(pagePath ?? "") && page.items.length > 0) others.push(...page.listPaths);
  if (others.length === 0) return;
  throw unclear(
    "mayBeOnePage",
    `The first answer has no ${paging} at ${pagePath}. It has ${others.slice(0, 8).join(", ")}. ` +
      `Correct "Where in the JSON answer", or if that is right, turn on "The first page may be the only one"`,
  );
}

/** For a second page that repeats the first. */
export const samePageAgain = () =>
  unclear(
    "mayBeOnePage",
    `The server gives the same page again. Check the paging settings, or turn on "The first page may be the only one"`,
  );
