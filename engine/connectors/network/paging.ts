import type { z } from "zod";
import { SettingError } from "../../base/errors.ts";
import { setting } from "../../sdk/settings.ts";
import type { HttpResponse } from "./http.ts";

const counted = ["page", "offset"];

export const pagingSettings = {
  paging: setting
    .choice("Paging", {
      none: "One request",
      link: "Follow the Link header",
      address: "Follow an address in the answer",
      cursor: "Send back a cursor from the answer",
      page: "Count pages, until one is empty",
      offset: "Count items, until a page is empty",
    })
    .default("none"),
  pagePath: setting
    .text("Where in the JSON answer", {
      when: { paging: ["address", "cursor", ...counted] },
      placeholder: "meta.next",
      description: "The address, the cursor or the list of items. Leave it empty if the whole answer is the list.",
    })
    .optional(),
  pageParameter: setting
    .text("Query parameter", { when: { paging: ["cursor", ...counted] }, placeholder: "cursor, page or offset" })
    .optional(),
  firstNumber: setting.count("Count from", { when: { paging: counted }, placeholder: "Page 1, or item 0" }).optional(),
  mostPages: setting
    .count("Stop after pages", {
      minimum: 1,
      when: { paging: ["link", "address", "cursor", ...counted] },
      placeholder: "All",
    })
    .optional(),
};

type PagingSettings = z.output<z.ZodObject<typeof pagingSettings>>;

export interface Page extends Pick<HttpResponse, "status" | "headers"> {
  text: string;
}

export function checkPaging({ paging, pagePath }: PagingSettings): void {
  if (!pagePath && (paging === "address" || paging === "cursor"))
    throw new SettingError("pagePath", `Say where the ${paging} is in the answer`);
}

/** A key may itself hold dots, as `@odata.nextLink` does. */
function valueAt(value: unknown, path: string): unknown {
  if (path === "") return value;
  if (typeof value !== "object" || value === null) return undefined;
  const keys = Object.keys(value).filter((key) => path === key || path.startsWith(`${key}.`));
  const [key] = keys.toSorted((one, other) => other.length - one.length);
  return key === undefined ? undefined : valueAt((value as Record<string, unknown>)[key], path.slice(key.length + 1));
}

function found({ text }: Page, path = ""): unknown {
  try {
    const answer: unknown = text.trim() === "" ? [] : JSON.parse(text);
    return valueAt(answer, path.replace(/\[(\d+)\]/g, ".$1").replace(/^\$?\.?/, ""));
  } catch {
    throw new Error("The answer is not JSON, so the next page cannot be found");
  }
}

function linkedPage({ headers }: Page): string | undefined {
  const links = [...String(headers.link ?? "").matchAll(/<([^>]*)>([^<]*)/g)];
  return links.find(([, , about]) => /;\s*rel\s*=\s*("[^"]*?)?\bnext\b/i.test(about))?.[1];
}

/** Walks through the pages of one request. `url` is undefined once they have ended. */
export class Pager {
  url: string | undefined;
  readonly #given: PagingSettings;
  readonly #first: string;
  readonly #asked = new Set<string>();
  readonly #warn: (message: string) => void;
  #number: number;
  #lastText: string | undefined;

  constructor(given: PagingSettings, url: string, warn: (message: string) => void) {
    this.#given = given;
    this.#first = url;
    this.#warn = warn;
    this.#number = given.firstNumber ?? (given.paging === "page" ? 1 : 0);
    this.url = counted.includes(given.paging) && URL.canParse(url) ? this.#with(this.#number) : url;
  }

  /** Takes the answer from `url`, and moves on. Returns false for the empty page that marks the end. */
  take(page: Page): boolean {
    const { paging, mostPages } = this.#given;
    const current = this.url!;
    this.url = undefined;
    if (paging === "none") return true;
    const next = counted.includes(paging) ? this.#count(page) : this.#follow(page, current);
    if (next === undefined) return !counted.includes(paging);
    if (this.#asked.add(current).has(next) || (counted.includes(paging) && page.text === this.#lastText))
      throw new Error("The server gives the same page again. Check the paging settings");
    this.#lastText = page.text;
    if (this.#asked.size === mostPages) this.#warn(`Stopped after ${mostPages} pages. There may be more`);
    else this.url = next;
    return true;
  }

  #with(value: string | number): string {
    const url = new URL(this.#first);
    url.searchParams.set(this.#given.pageParameter || this.#given.paging, String(value));
    return url.href;
  }

  #count(page: Page): string | undefined {
    const { paging, pagePath } = this.#given;
    const items = page.status === 204 ? [] : found(page, pagePath);
    if (!Array.isArray(items))
      throw new Error(
        pagePath ? `The answer has no list at ${pagePath}` : "The answer is not a list. Say where its items are",
      );
    return items.length === 0 ? undefined : this.#with((this.#number += paging === "page" ? 1 : items.length));
  }

  #follow(page: Page, current: string): string | undefined {
    const { paging, pagePath } = this.#given;
    const next = paging === "link" ? linkedPage(page) : found(page, pagePath);
    if (next === undefined && paging !== "link" && this.#asked.size === 0)
      this.#warn(`The first answer has nothing at ${pagePath}, so it is taken to be the only page`);
    if (next === undefined || next === null || next === false || next === "") return undefined;
    if (typeof next !== "string" && !(typeof next === "number" && Number.isSafeInteger(next)))
      throw new Error(`What the answer has at ${pagePath} is neither text nor a whole number of up to 15 digits`);
    if (paging === "cursor") return this.#with(next);
    const url = new URL(String(next), current);
    // The password and headers go with every page.
    if (url.origin !== new URL(current).origin) throw new Error(`The next page is on another server, ${url.origin}`);
    return url.href;
  }
}
