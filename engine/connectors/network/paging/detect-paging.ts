// A way of paging is proposed only if the first answer names its next page, or a request shows that the server heeds it.
import { SettingError } from "../../../base/errors.ts";
import type { Json } from "../../formats/json/value.ts";
import { JsonNumber, stringify } from "../../formats/json/value.ts";
import { holdsRemarks } from "../../formats/json/empty-lists.ts";
import { statusOf } from "../answer.ts";
import { nextInLinkHeader, saysMore, showsMore } from "./more-pages.ts";
import type { Answer } from "./page.ts";
import { isBlank, Page } from "./page.ts";
import type { PagingSettings } from "./settings.ts";
import { withParameter } from "./settings.ts";

const USUAL_LISTS = /(^|\.)(data|items|results|records|value|values|entries|nodes|edges|hits|rows|content)$/i;
const NEXT = /next|(^|\.)(end_?cursor|after|cursor|continuation(_?token)?|scroll_?id|offset|bookmark)$/i;
/** Whole or relative. A cursor in base 64 may start with a slash too. */
const ADDRESS = /^(https?:\/\/|[\w./-]*\?|\/[a-z]+\/)/;
const CURSOR_PARAMETERS = ["cursor", "after", "page_token", "pageToken", "starting_after", "continuation"];
const PAGE_PARAMETERS = ["page", "page[number]", "pageNumber", "page_number"];
const OFFSET_PARAMETERS = ["offset", "skip", "$skip", "start", "startAt", "page[offset]"];

interface Proposal {
  found: Partial<PagingSettings>;
  note: string;
}

/** The dotted path of the list that most likely holds a page's items. An item's own lists, as beside its id, do not. */
export function itemsPathOf({ listPaths, members }: Page): string | undefined {
  const length = (path: string) => (members.get(path) as Json[]).length;
  const usual = listPaths.filter((path) => path === "" || USUAL_LISTS.test(path));
  if (usual.length === 0 && members.has("id")) return undefined;
  const ofObjects = listPaths
    .filter((path) => (members.get(path) as Json[]).every((item) => item instanceof Map))
    .filter((path) => length(path) > 0 || !holdsRemarks([path]));
  return (usual.length > 0 ? usual : ofObjects).toSorted((one, other) => length(other) - length(one)).at(0);
}

const textOf = (value: Json | undefined) =>
  value instanceof JsonNumber ? value.text : typeof value === "string" ? value : undefined;

/** The members that may lead to the next page, those that say so first. */
const pointersOf = ({ members }: Page) =>
  [...members]
    .filter(([path, value]) => NEXT.test(path) && (value === null || textOf(value) !== undefined))
    .sort(([one], [other]) => Number(/next/i.test(other)) - Number(/next/i.test(one)));

/** Throws for the only answer that is asked for, if it shows that there are more items than it has. */
export function demandNoMorePages(page: Page, items: number): void {
  const isItem = page.members.has("id") && !page.members.has("jsonrpc");
  if (isItem || !showsMore(page, items)) return;
  const advice = 'Press Detect, or choose the Paging. To read only some pages, then set "Stop after pages"';
  throw new SettingError("paging", `The answer shows that more pages follow. ${advice}`);
}

/** The same for an answer whose items are not read here, if it has a list of them. */
export function demandNoMorePagesOfList(page: Page): void {
  const path = itemsPathOf(page);
  if (path !== undefined) demandNoMorePages(page, (page.members.get(path) as Json[]).length);
}

/** The names that the parameter for a member may have, as `page_token` for `meta.next_page_token`. */
function parametersFor(path: string): string[] {
  const name = path.split(".").at(-1)!;
  const bare = name.replace(/^next[_-]?(.)/i, (_, letter: string) => letter.toLowerCase());
  return [...new Set([bare, name, ...CURSOR_PARAMETERS])];
}

export async function detectPaging(
  first: Page,
  address: string,
  rows: string | undefined,
  send: (address: string) => Promise<Answer>,
): Promise<Proposal> {
  if (nextInLinkHeader(first)) return { found: { paging: "link" }, note: "The Link header leads to the next page" };
  const itemsIn = (page: Page) => {
    const list = page.isJson && rows !== "$" ? page.at(rows) : undefined;
    return Array.isArray(list) ? list : undefined;
  };
  const items = itemsIn(first);
  if (!items) return { found: {}, note: "It found no paging" };
  const idOf = (item: Json) => stringify((item instanceof Map && item.get("id")) || item);
  const known = new Set(items.map(idOf));

  /** What the server gives for a parameter: other items, none, or something that proves nothing. */
  async function probe(name: string, value: string | number) {
    const answer = await send(withParameter(address, name, value)).catch((error: unknown) => {
      if ([400, 404, 416, 422].includes(statusOf(error) ?? 0)) return undefined;
      throw error;
    });
    const got = answer && itemsIn(new Page(answer));
    if (!got || items!.length === 0 || got.some((item) => known.has(idOf(item)))) return undefined;
    return got.length > 0 ? "others" : "none";
  }
  const cursor = (pagePath: string, pageParameter: string): Proposal => ({
    found: { paging: "cursor", pagePath, pageParameter },
    note: `${pagePath} is sent back as ${pageParameter} for the next page`,
  });
  const linked = (pagePath: string, note: string): Proposal => ({ found: { paging: "address", pagePath }, note });

  const pointers = pointersOf(first);
  const link = pointers.find(([path, value]) => /next/i.test(path) && ADDRESS.test(textOf(value) ?? ""));
  if (link) return linked(link[0], `${link[0]} leads to the next page`);

  // Items that differ at each request would make any parameter look heeded.
  const again = itemsIn(new Page(await send(address))) ?? [];
  if (items.length > 0 && !again.some((item) => known.has(idOf(item))))
    return { found: {}, note: "The items differ at each request, so the paging could not be found. Choose it" };

  for (const [path, value] of pointers) {
    if (isBlank(value) || (value instanceof JsonNumber && !/next/i.test(path))) continue;
    for (const name of parametersFor(path)) if (await probe(name, textOf(value)!)) return cursor(path, name);
  }
  const last = items.at(-1);
  const lastId = last instanceof Map ? textOf(last.get("id")) : undefined;
  if (lastId && saysMore(first) !== undefined) {
    for (const name of ["starting_after", "after"])
      if (await probe(name, lastId)) return cursor(`${rows!.replace(/^\$\.?|\[\*\]$/g, "")}[-1].id`, name);
  }
  for (const [paging, names] of [
    ["page", PAGE_PARAMETERS],
    ["offset", OFFSET_PARAMETERS],
  ] as const) {
    for (const name of names) {
      // Where items are counted from 1, the count of the first page names its last item.
      const heeded = paging === "page" ? await probe(name, 2) : await probe(name, items.length + 1);
      if (!heeded) continue;
      const firstNumber = paging === "offset" && !(await probe(name, items.length)) ? 1 : undefined;
      const found = { paging, pageParameter: name, pagePath: rows, firstNumber };
      return { found, note: `${paging === "page" ? "Pages" : "Items"} are counted by ${name}` };
    }
  }
  if (showsMore(first, items.length))
    return { found: {}, note: "More pages follow, but it could not find how to ask for them. Choose the Paging" };
  const [idle] = pointers.find(([path]) => /next/i.test(path)) ?? [];
  if (!idle) return { found: {}, note: "It found no paging" };
  const doubt = `There is one page now, so check in the API's manual that ${idle}`;
  if (/(next|url|link|href)$/i.test(idle)) return linked(idle, `${doubt} is an address`);
  const [name] = parametersFor(idle);
  return { ...cursor(idle, name), note: `${doubt} is sent back as ${name}` };
}
