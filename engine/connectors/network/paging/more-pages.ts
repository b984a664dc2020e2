// The ways in which an answer shows that more pages follow. Detect, single requests and paging all judge by these.
import type { Json } from "../../formats/json/value.ts";
import { stringify } from "../../formats/json/value.ts";
import type { Page } from "./page.ts";
import { isBlank } from "./page.ts";
import { statesMore } from "./stated-totals.ts";

const HAS_MORE =
  /(^|\.)((has_?)?more(_?(results|data|items|records|pages|rows))?(_?(available|in_?collection))?|has_?next(_?page)?|is_?truncated|exceeded_?transfer_?limit)$/i;
const IS_LAST = /(^|\.)(is_?last(_?page)?|end_of_stream)$|^((data|page)\.)?last$/i;
const MORE_HEADER = /^(x-)?(pagination-)?has-?(more|next)(-?page)?$/;
const NEXT = /next|(^|\.)(continuation(_?token)?|LastEvaluatedKey\..*)$|^data\.after$/i;
/** These tell when or how to ask for later changes. */
const NEXT_TIME = /next.*(sync|delta|poll|refresh|update|billing|date$|_at$)/i;
const NEXT_HEADER =
  /^(x-)?(ms-|pagination-)?(next-?(page)?-?(cursor|token|link|url|offset|marker)?|continuation-?(token|next\w+)?)$/;
const LINKS = /(^|\.)_?links?$/i;
const FLAGS = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

const flagOf = (value: Json) => FLAGS.get((typeof value === "string" ? value : stringify(value)).toLowerCase());

/** What a page's flags say about whether more follow, if it has any. */
export function saysMore({ facts, members, answer }: Page): boolean | undefined {
  for (const [path, value] of facts) {
    const isLast = IS_LAST.test(path) || (path === "done" && members.has("totalSize"));
    // A number under such a name is that of the last page.
    if (isLast && typeof value === "boolean") return !value;
    const flag = HAS_MORE.test(path) ? flagOf(value) : undefined;
    if (flag !== undefined) return flag;
  }
  const header = Object.keys(answer.headers).find((name) => MORE_HEADER.test(name));
  return header ? flagOf(String(answer.headers[header])) : undefined;
}

export function nextInLinkHeader({ answer }: Page): string | undefined {
  for (const [, address, about] of String(answer.headers.link ?? "").matchAll(/<([^>]*)>([^<]*)/g)) {
    const [, inQuotes, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i.exec(about) ?? [];
    if (/(^|\s)next($|\s)/i.test(inQuotes ?? bare ?? "")) return address;
  }
  return undefined;
}

const isNextLink = (link: Json) =>
  link instanceof Map &&
  [link.get("rel"), link.get("relation")].includes("next") &&
  !isBlank(link.get("href") ?? link.get("url") ?? link.get("uri"));

function leadsOn([path, value]: [string, Json]): boolean {
  if (Array.isArray(value)) return LINKS.test(path) && value.some(isNextLink);
  if (isBlank(value) || typeof value === "boolean") return false;
  // An offset that is no number is a cursor.
  if (path === "offset") return typeof value === "string" && /^[a-z]/i.test(value);
  return NEXT.test(path) && !NEXT_TIME.test(path);
}

/** Whether a page has the address or cursor of a next one, in a header or in its body. */
export const namesNextPage = (page: Page) =>
  nextInLinkHeader(page) !== undefined ||
  page.facts.some(leadsOn) ||
  Object.entries(page.answer.headers).some(
    ([name, value]) => NEXT_HEADER.test(name) && !/^(null|none|false|0|)$/i.test(String(value)),
  );

/** Whether a page shows that no other follows, by a flag or by null for its next page. */
export function saysLast(page: Page): boolean {
  const hasNull = page.facts.some(([path, value]) => value === null && NEXT.test(path) && !NEXT_TIME.test(path));
  return !(saysMore(page) ?? (!hasNull || namesNextPage(page)));
}

/** Whether a first page with so many items shows that there are more. */
export const showsMore = (page: Page, items: number) =>
  saysMore(page) ?? (namesNextPage(page) || statesMore(page, items));
