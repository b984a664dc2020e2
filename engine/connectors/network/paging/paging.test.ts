import { describe, expect, test } from "vitest";
import { startHttp } from "../../../testing/network-servers.mjs";
import { runStep } from "../../../testing/run.ts";
import { numbered } from "../../../testing/test-steps.ts";
import { remediesFor } from "../doubts.ts";

const ALL = [1, 2, 3, 4, 5, 6, 7];
const three = (from) => (from < 0 ? [] : ALL.slice(from, from + 3));

/** `answer` gets the query and the count of requests. It gives a value, JSON text, a status, or a function that answers. */
async function read(settings, answer, { path = "", ...options } = {}) {
  const { url, requests } = await startHttp((request, response, count) => {
    const { searchParams, pathname } = new URL(request.url, "http://here");
    const given = answer({ ...Object.fromEntries(searchParams), pathname }, count);
    if (typeof given === "function") given(response);
    else if (typeof given === "number") response.writeHead(given).end();
    else response.end(typeof given === "string" ? given : JSON.stringify(given));
  });
  const { rows, error } = await runStep("rest", { url: url + path, ...settings }, options);
  const ids = rows.flatMap((row) => JSON.parse(row.at(-1)).items ?? []);
  return { result: error?.message ?? ids, requests };
}

const resultOf = async (...given) => (await read(...given)).result;
const refusal = (words) => expect.stringContaining(words);

describe("by cursor", () => {
  const settings = { paging: "cursor", pagePath: "next" };
  const first = { ok: true, items: [1, 2, 3, 4], next: "a" };
  const rest = [5, 6, 7];
  const inTurn =
    (...pages) =>
    (_, count) =>
      pages[Math.min(count, pages.length) - 1];

  test.for([
    ["left out, where the page says that it is the last", [{ items: rest, has_more: false }]],
    [
      "null, on a page with no list",
      [
        { items: rest, next: "b" },
        { items: null, next: null },
      ],
    ],
    ["left out with the empty list", [{ ok: true, items: rest, next: "b" }, { ok: true }]],
    [
      "repeated on an empty page",
      [
        { items: rest, next: "b" },
        { items: [], next: "b" },
      ],
    ],
    ["repeated with the last page", [{ items: rest, next: "a" }]],
    [
      "new, though there is no more",
      [
        { items: rest, next: "b" },
        { items: [], next: "c", has_more: false },
      ],
    ],
    ["the same for every page", [5, 6, 7, []].map((id) => ({ items: [id].flat(), next: "a" }))],
    [
      "empty, after an empty page on the way",
      [
        { items: [], next: "b" },
        { items: rest, next: "" },
      ],
    ],
  ])("the last cursor is %s", async ([, pages]) => {
    expect(await resultOf(settings, inTurn(...[first].concat(pages)))).toEqual(ALL);
  });

  test.for([
    [{ ok: false, error: "ratelimited" }, "reports an error"],
    [{ items: [], next: null, errors: [{ message: "Timeout" }] }, "reports an error"],
    [{ items: [], message: "Slow down" }, "reports an error"],
    [{ items: null }, "has null for its list items and nothing at next"],
    [{ Warten: "bitte" }, "is unlike the page before it"],
    [{ items: rest, has_more: true }, "says that there is more"],
    ["<html>Sign in</html>", "is not JSON"],
    ["", "is not JSON"],
    [first, "the same page again"],
  ])("%j is no last page", async ([page, words]) => {
    expect(await resultOf(settings, inTurn(first, page))).toEqual(refusal(words));
  });

  test.for([[[]], [[5]], [null]])("a page that leads on with the items %j may report no error", async ([items]) => {
    const pages = inTurn(first, { items, next: "b", errors: [{ message: "Shard down" }] }, { items: rest });
    expect(await resultOf(settings, pages)).toEqual(refusal("A page reports an error"));
  });

  test("a page that leads on may leave its list out, but not have null for it", async () => {
    const through = (page) => resultOf(settings, inTurn(first, page, { items: rest, next: null }));
    expect(await through({ items: null, next: "b" })).toEqual(refusal("has null for its list items"));
    expect(await through({ next: "b" })).toEqual(ALL);
  });

  test("a page without the cursor is the last only once the server's total is reached", async () => {
    const ending = (items) => resultOf(settings, inTurn({ ...first, total: 7 }, { items }));
    expect(await ending([5])).toEqual(refusal("only 5 of 7 items"));
    expect(await ending(rest)).toEqual(ALL);
  });

  test("with no total, a page without the cursor is the last only by a known convention, or if the step says so", async () => {
    const doubt = refusal("no total shows that all have come");
    const pages = inTurn(first, { items: rest });
    expect(await resultOf(settings, pages)).toEqual(doubt);
    expect(await resultOf(settings, () => ({ items: rest }))).toEqual(doubt);
    expect(await resultOf({ ...settings, endsUnmarked: true }, pages)).toEqual(ALL);
    const google = inTurn({ items: first.items, nextPageToken: "a" }, { items: rest });
    expect(await resultOf({ ...settings, pagePath: "nextPageToken" }, google)).toEqual(ALL);
  });

  test("a page with nothing of the others is the last only at the stated total, or if the step says so", async () => {
    const doubt = refusal("has neither the list nor anything else");
    expect(await resultOf(settings, inTurn(first, {}))).toEqual(doubt);
    expect(await resultOf(settings, inTurn({ ...first, total: 4 }, {}))).toEqual(first.items);
    expect(await resultOf({ ...settings, mayLackItems: true }, inTurn(first, {}))).toEqual(first.items);
    const byOffset = { paging: "offset", pagePath: "items", checkShifts: false };
    expect(await resultOf(byOffset, inTurn({ ok: true, items: rest }, {}))).toEqual(doubt);
    expect(await resultOf(byOffset, inTurn({ total: 3, items: rest }, {}))).toEqual(rest);
    expect(await resultOf(byOffset, inTurn({ ok: true, items: rest }, { ok: true }))).toEqual(rest);
  });

  test("unless the last page is not checked", async () => {
    const pages = inTurn(first, { message: "That is all" });
    expect(await resultOf({ ...settings, checkLastPage: false }, pages)).toEqual([1, 2, 3, 4]);
  });

  test("a wrong path is refused with what the answer has, and a real only page is not", async () => {
    const elsewhere = () => ({ items: [1], meta: { bookmark: "a" } });
    expect(await resultOf(settings, elsewhere)).toEqual(refusal("no cursor at next. It has meta.bookmark"));
    expect(await resultOf({ ...settings, mayBeOnePage: true }, elsewhere)).toEqual([1]);
    expect(await resultOf(settings, () => ({ "@odata.context": "x", total: 1, items: [1] }))).toEqual([1]);
    expect(await resultOf(settings, () => ({ error: "No such shop" }))).toEqual(refusal("No such shop"));
  });

  test.for([
    ["next", "1374004777531007833", "1374004777531007833"],
    ["$['next']", '"a+b/c=="', "a+b/c=="],
    ["items[-1]", "null", "4"],
  ])("the cursor at %s goes back exactly", async ([pagePath, next, sent]) => {
    const answer = ({ cursor }) =>
      cursor === undefined ? `{"items":[1,2,3,4],"next":${next}}` : { items: cursor === sent ? rest : [] };
    expect(await resultOf({ ...settings, pagePath, endsUnmarked: true }, answer)).toEqual(ALL);
  });

  test("a lost answer is not asked for again where the server keeps the position", async () => {
    const pages = inTurn(first, (response) => response.destroy(), { items: [7], next: "a" });
    expect(await resultOf(settings, pages)).toEqual(refusal("An answer was lost"));
  });

  test("a circle is refused, and a limit is kept", async () => {
    const circle = ({ cursor }, count) => ({ items: [count], next: cursor === "a" ? "b" : "a" });
    expect(await resultOf(settings, circle)).toEqual(refusal("leads back to an earlier page"));
    expect(await resultOf({ ...settings, mostPages: 2 }, circle)).toEqual([1, 2]);
  });
});

describe("by address", () => {
  test.for([["link"], ["address", "['@odata.nextLink']"]])(
    "a relative %s follows a redirect",
    async ([paging, pagePath]) => {
      const answer = ({ pathname, page }) => {
        if (pathname === "/old/items") return (response) => response.writeHead(301, { location: "/new/items" }).end();
        if (page) return { items: [5, 6, 7] };
        const link = '<wrong>; rel="next-archive", <items?page=2>; rel="last next"';
        return (response) =>
          response.writeHead(200, { link }).end('{"items":[1,2,3,4],"@odata.nextLink":"items?page=2"}');
      };
      const { result, requests } = await read({ paging, pagePath }, answer, { path: "/old/items" });
      expect([result, requests.at(-1).url]).toEqual([ALL, "/new/items?page=2"]);
    },
  );

  test("an error with no Link header is no last page", async () => {
    const answer = (_, count) => (response) =>
      count === 1 ? response.writeHead(200, { link: "<?p=2>; rel=next" }).end("[1]") : response.end("<p>Busy");
    const { url } = await startHttp((_, response, count) => answer(_, count)(response));
    expect((await runStep("rest", { url, paging: "link" })).error.message).toContain("unlike the page before it");
  });

  test("the pages of a server that was redirected to get no key", async () => {
    const other = await startHttp(({ url }, response) => response.end(url === "/" ? '{"next":"/2"}' : '{"next":null}'));
    const settings = { paging: "address", pagePath: "next", authentication: "bearer", password: "${KEY}" };
    const moved = () => (response) => response.writeHead(302, { location: other.url }).end();
    await read(settings, moved, { variables: { KEY: "made-up-key-1" } });
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  });
});

describe("by number", () => {
  const settings = { paging: "page", pagePath: "items" };

  test.for([
    ["from 0", ({ page }) => ({ items: three(page * 3) })],
    ["from 1, with page 0 empty", ({ page }) => ({ items: three(page * 3 - 3) })],
    ["from 1, with page 0 refused", ({ page }) => (page === "0" ? 400 : { items: three(page * 3 - 3) })],
    ["from 1, with page 0 a fault", ({ page = 1 }) => (page === "0" ? 500 : { items: three(page * 3 - 3) })],
    ["from 1, with page 0 the same", ({ page }, at) => ({ at, items: three(Math.max(0, page * 3 - 3)) })],
    ["from 1, with the last given again", ({ page }) => ({ items: three(Math.min(page, 3) * 3 - 3) })],
    ["from 0, with the empty list left out", ({ page }) => (page < 3 ? { items: three(page * 3) } : {})],
  ])("pages count %s", async ([, answer]) => {
    expect(await resultOf(settings, answer)).toEqual(ALL);
  });

  test.for([
    ["page 0 is everything", ({ page }) => ({ items: page === "0" ? ALL : three(page * 3 - 3) })],
    ["items change with each request", (_, count) => ({ items: [count] })],
    ["page 0 fails by chance", ({ page = 0 }, count) => (count === 1 ? 500 : { items: three(page * 3) })],
  ])("where %s, it asks for the first number", async ([, answer]) => {
    expect(await resultOf(settings, answer)).toEqual(refusal('Set "Count from"'));
  });

  test("a number that is given is where it starts, and the rest of the query stays", async () => {
    const answer = ({ page }) => ({ items: three(page * 3) });
    expect(await resultOf({ ...settings, firstNumber: 1 }, answer)).toEqual([4, 5, 6, 7]);
    const { result, requests } = await read(settings, answer, { path: "/?q=a%20b,c&page=2" });
    expect([result, requests[0].url]).toEqual([[7], "/?q=a%20b,c&page=2"]);
  });

  test("the first number is found once for all rows", async () => {
    const { requests } = await read(
      { ...settings, checkShifts: false },
      ({ page }) => ({ items: three(page * 3 - 3) }),
      { input: numbered(2) },
    );
    expect(requests.map(({ url }) => url.at(-1)).join("")).toBe("012341234");
  });

  test("an error is no empty page", async () => {
    const answer = ({ page }) => (page === "2" ? { ok: false } : { items: three(page * 3 - 3) });
    expect(await resultOf(settings, answer)).toEqual(refusal("reports an error"));
  });

  test("items that count from 1 are not read twice", async () => {
    const answer = ({ offset }) => ({ items: three(Math.max(0, offset - 1)) });
    const byOffset = { ...settings, paging: "offset" };
    expect(await resultOf(byOffset, answer)).toEqual(refusal('Set "Count from"'));
    expect(await resultOf({ ...byOffset, firstNumber: 1 }, answer)).toEqual(ALL);
  });
});

describe("a stated total", () => {
  const byPage = { paging: "page", pagePath: "items", firstNumber: 1, checkShifts: false };
  const byCursor = { paging: "cursor", pagePath: "next", pageParameter: "page" };
  /** A server of seven items, which gives only so many pages. `about` gives a page's other members. */
  const server =
    (pages, about, { headers = {}, end = 200 } = {}) =>
    ({ page = 1 }) =>
    (response) => {
      const items = page > pages ? [] : three(page * 3 - 3);
      const body = { items, next: page < pages ? +page + 1 : null, ...about(+page, items) };
      response.writeHead(page > pages ? end : 200, headers).end(JSON.stringify(body));
    };

  test.for([
    [{ total: 7 }, {}],
    [{ count: 7 }, {}],
    [{ meta: { total_count: "7" } }, {}],
    [{ pagination: { totalPages: 3 } }, {}],
    [{}, { "X-Total-Count": 7 }],
    [{}, { "X-WP-TotalPages": 3 }],
    [{}, { "Content-Range": "items 0-2/7" }],
  ])("must be reached: %j %j", async ([about, headers]) => {
    for (const settings of [byPage, byCursor]) {
      const ending = (pages) =>
        resultOf(
          settings,
          server(pages, () => about, { headers }),
        );
      expect([await ending(2), await ending(3)]).toEqual([refusal("that the server states"), ALL]);
    }
  });

  test.for([
    ["an order's amount", () => ({ total: 250, currency: "EUR" })],
    ["an amount with cents", () => ({ total: 99.5 })],
    ["a page's count", (_, items) => ({ count: items.length })],
    ["one that grows", (page) => ({ total: 6 + page })],
    ["one that shrinks", (page) => ({ total: Math.max(7, 10 - page) })],
    ["one that is capped", () => ({ total: 5 })],
  ])("may be %s", async ([, about]) => {
    for (const settings of [byPage, byCursor]) expect(await resultOf(settings, server(3, about))).toEqual(ALL);
  });

  test("allows for a later start, and can be left unchecked", async () => {
    const about = () => ({ total: 7, total_pages: 3 });
    expect(await resultOf({ ...byPage, firstNumber: 2 }, server(3, about))).toEqual(ALL.slice(3));
    expect(await resultOf(byCursor, server(3, about), { path: "?page=2" })).toEqual(ALL.slice(3));
    expect(await resultOf({ ...byPage, checkLastPage: false }, server(1, about))).toEqual(three(0));
  });

  test("is not met by a page that is pending or has no content, nor passed by pages that overlap", async () => {
    expect(
      await resultOf(
        byPage,
        server(2, () => ({}), { end: 202 }),
      ),
    ).toEqual(refusal("not ready"));
    expect(
      await resultOf(
        byPage,
        server(2, () => ({ total: 7 }), { end: 204 }),
      ),
    ).toEqual(refusal("6 of the 7"));
    const overlapping = server(3, (page) => ({
      total: 7,
      items: page > 3 ? [] : three(page * 2 - 2).map((id) => ({ id })),
    }));
    expect(await resultOf(byPage, overlapping)).toEqual(refusal("some of them twice"));
  });
});

test("a refusal offers the setting that settles it, for a run and for a row", async () => {
  const { url } = await startHttp((_, response) => response.end('{"items":[1],"made":"today"}'));
  const settings = { url, paging: "cursor", pagePath: "next" };
  const [fix] = (await runStep("rest", settings)).error.fixes;
  const { rejected } = await runStep("rest", settings, { input: numbered(1) });
  expect(remediesFor([{ message: rejected[0] }])).toMatchObject([fix]);
  expect((await runStep("rest", { ...settings, ...fix.settings })).rows).toHaveLength(1);
});

describe("the end of the pages", () => {
  const byPage = { paging: "page", pagePath: "items", firstNumber: 1, checkShifts: false };
  const ending = (good, last, settings) =>
    resultOf({ ...byPage, ...settings }, ({ page }) =>
      page < 4 ? { items: three(page * 3 - 3), ...good } : typeof last === "number" ? last : { items: [], ...last },
    );

  test.for([
    [{ code: 0, msg: "ok" }, { code: 50001, msg: "backend timeout" }, false],
    [{ status: "OK" }, { status: "OVER_QUERY_LIMIT" }, false],
    [{ head: { retCode: 0 } }, { head: { retCode: 17 } }, false],
    [{ timed_out: false }, { timed_out: true }, false],
    [{}, { problem: "Service unavailable" }, false],
    [{ status: "OK" }, { status: "ZERO_RESULTS" }, true],
    [{ code: 0, msg: "ok" }, { code: 1004, msg: "No more data" }, true],
    [{ message: "Found 3 items", took: 4, id: "a" }, { message: "Found 0 items", took: 9, id: "b" }, true],
    [{ code: 1, self: "/errors?page=3" }, { code: 1, self: "/errors?page=4" }, true],
    [{ count: 7 }, 404, true],
    [{ total_pages: 3 }, 404, true],
    [{ count: 9 }, 404, false],
    [{ count: 3 }, 404, false],
    [{}, 404, false],
  ])("after %j, %j is the end: %s", async ([good, last, isEnd]) => {
    expect(await ending(good, last)).toEqual(isEnd ? ALL : refusal("Check the last page"));
  });

  test("may be a 404 if the last page is not checked, or a page without OData's __next", async () => {
    expect(await ending({}, 404, { checkLastPage: false })).toEqual(ALL);
    const odata = ({ p }) => (p ? { items: ALL.slice(3) } : { items: three(0), d: { __next: "?p=2" } });
    expect(await resultOf({ paging: "address", pagePath: "d.__next" }, odata)).toEqual(ALL);
    expect(await resultOf({ paging: "link" }, odata)).toEqual(refusal("names a next page"));
  });
});
