import type { z } from "zod";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";

const counted = ["page", "offset"];
const whenPaging = { paging: ["link", "address", "cursor", ...counted] };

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
      description:
        "A JSONPath to the address, the cursor or the list of items. Leave it empty if the whole answer is the list.",
    })
    .optional(),
  pageParameter: setting
    .text("Query parameter", { when: { paging: ["cursor", ...counted] }, placeholder: "cursor, page or offset" })
    .optional(),
  firstNumber: setting.count("Count from", { when: { paging: counted }, placeholder: "Detect" }).optional(),
  mostPages: setting
    .count("Stop after pages", {
      minimum: 1,
      when: whenPaging,
      placeholder: "All",
      description: "No more pages than this are fetched, even if there are more.",
    })
    .optional(),
  mayBeOnePage: setting
    .flag("The first page may be the only one", {
      advanced: true,
      when: { paging: ["address", "cursor", ...counted] },
      description: "Otherwise a first page that leads nowhere is taken for a mistake in these settings.",
    })
    .default(false),
  endsUnmarked: setting
    .flag("The last page just leaves it out", {
      advanced: true,
      when: { paging: ["address", "cursor"] },
      description: "Otherwise a page with items and no cursor or address fails, unless it shows that it is the last.",
    })
    .default(false),
  checkLastPage: setting
    .flag("Check the last page", {
      advanced: true,
      when: whenPaging,
      description:
        "Fails if it says that there is more or comes before a stated total, or if any page looks like an error.",
    })
    .default(true),
  checkShifts: setting
    .flag("Check that pages have not shifted", {
      advanced: true,
      when: { paging: counted },
      description: "Asks for each page a second time, and fails if an item that came or went has moved its end.",
    })
    .default(true),
};

export type PagingSettings = z.output<z.ZodObject<typeof pagingSettings>> & { mayLackItems?: boolean };

export const isCounted = ({ paging }: PagingSettings) => counted.includes(paging);

export function checkPaging({ paging, pagePath }: PagingSettings): void {
  if (!pagePath && (paging === "address" || paging === "cursor"))
    throw new SettingError("pagePath", `Say where the ${paging} is in the answer`);
}

const parameterOf = ({ pageParameter, paging }: PagingSettings) => pageParameter || paging;

/** The value that an address itself gives the paging parameter. */
export const valueInAddress = (given: PagingSettings, address: string) =>
  URL.canParse(address) ? new URL(address).searchParams.get(parameterOf(given)) : null;

export const addressWith = (given: PagingSettings, address: string, value?: string | number) =>
  withParameter(address, parameterOf(given), value);

/** An address with a parameter set, or else removed. The rest of its query stays as it is spelt. */
export function withParameter(address: string, name: string, value?: string | number): string {
  const [, path, query] = /^([^?]*)\??(.*)$/s.exec(address)!;
  const pairs = query.split("&").filter((pair) => pair && !new URLSearchParams(pair).has(name));
  if (value !== undefined) pairs.push(`${encodeURIComponent(name)}=${encodeURIComponent(value)}`);
  return pairs.length > 0 ? `${path}?${pairs.join("&")}` : path;
}
