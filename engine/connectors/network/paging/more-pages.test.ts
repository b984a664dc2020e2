import { expect, test } from "vitest";
import { withoutToken } from "../answer.ts";
import { showsMore } from "./more-pages.ts";
import { Page } from "./page.ts";

const more = (body, headers = {}) =>
  showsMore(new Page({ status: 200, headers, text: JSON.stringify({ items: [1, 2], ...body }) }), 2);

test.for([
  [{ totalElements: 5 }, { totalElements: 2 }],
  [{ last: false }, { last: true }],
  [{ page: { totalPages: 3 } }, { page: { totalPages: 1 } }],
  [{ page: 1, pages: 3 }, { pages: 300 }],
  [{ meta: { last_page: 3 } }, { meta: { last_page: 1 } }],
  [{ links: [{ rel: "next", href: "/2" }] }, { links: [{ rel: "self", href: "/1" }] }],
  [{ _links: { next: { href: "/2" } } }, { links: { next: null } }],
  [{ "@odata.count": 5 }, { "@odata.count": 2 }],
  [{ nextPageToken: "a" }, { nextSyncToken: "a" }],
  [{ a: { pageInfo: { hasNextPage: true } } }, { a: { pageInfo: { hasNextPage: false, endCursor: "a" } } }],
  [{ moreDataAvailable: true }, { moreDataAvailable: false }],
  [{ exceededTransferLimit: true }, { count: 100 }],
  [{ recordsTotal: 5 }, { recordsTotal: 5, recordsFiltered: 2 }],
  [{ data: { total: 5 } }, { data: { total: 5, currency: "EUR" } }],
  [{ offset: "itr1/rec2" }, { offset: "0" }],
])("%j shows more pages, and %j does not", ([some, none]) => {
  expect([more(some), more(none)]).toEqual([true, false]);
});

test.for([
  ["x-total-count", "5", "2"],
  ["x-wp-totalpages", "3", "1"],
  ["content-range", "items 0-1/5", "items 0-1/2"],
  ["x-pagination", '{"TotalCount":5}', '{"TotalCount":2,"HasNext":false}'],
  ["x-next-cursor", "a", ""],
  ["x-ms-continuation", "a", "null"],
  ["x-has-more", "true", "false"],
])("the header %s shows more pages with %s, and not with %s", ([name, some, none]) => {
  expect([more({}, { [name]: some }), more({}, { [name]: none, "x-nextjs-cache": "HIT" })]).toEqual([true, false]);
});

test("a token that an answer repeats is hidden in any escapes, and the rest stays", () => {
  const secret = "s3cr3t+Tok/en=99";
  const escaped = encodeURIComponent(secret);
  const inJson = String.raw`s3cr3t\u002bTok\/en=99`;
  const inHtml = "s3cr3t&#43;Tok&#x2F;en=99";
  for (const each of [secret, escaped, encodeURIComponent(escaped), inJson, inHtml, btoa(`me:${secret}`)]) {
    const text = withoutToken(String.raw`{"a":"x%20y\n${each}","b":"/p?k=${each}&n=1"}`, { secret });
    expect(JSON.parse(text)).toEqual({ a: "x%20y\n••••", b: "/p?k=••••&n=1" });
  }
});

test("a short key is hidden only where it is used as one", () => {
  const text = '{"self":"/p?k=k3y%2B2024&n=1","campaign":"k3y+2024"}';
  expect(withoutToken(text, { secret: "k3y+2024" })).toBe('{"self":"/p?k=••••&n=1","campaign":"k3y+2024"}');
});
