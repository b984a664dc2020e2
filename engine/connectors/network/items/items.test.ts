import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { emptyFlow } from "../../../../shared/flow.ts";
import { renameFields } from "../../../app/design/renaming/fields.ts";
import { runFlow } from "../../../app/runs/run-flow.ts";
import { alwaysLook } from "../../../runtime/planning/plan-step.ts";
import { createEnvironment } from "../../../sdk/environment/environment.ts";
import { pressAction } from "../../../testing/actions.ts";
import { Logger } from "../../../base/logger.ts";
import { defaultConventions } from "../../../../shared/flow.ts";
import { planCursor } from "./item-cursor.ts";
import { testDatabase } from "../../../testing/databases.ts";
import { startHttp } from "../../../testing/network-servers.mjs";
import { runStep } from "../../../testing/run.ts";
import { MOST_REMEMBERED, MOST_REMEMBERED_FOR_ADDING, NewestItems } from "./cursor-window.ts";

/** `answer` gives JSON, or a status. */
const startApi = (answer) =>
  startHttp(({ url, body }, response) => {
    const given = answer(Object.fromEntries(new URL(url, "http://localhost").searchParams), response, body);
    if (typeof given === "number") response.writeHead(given).end();
    else response.end(typeof given === "string" ? given : JSON.stringify(given));
  });

const all = Array.from({ length: 7 }, (_, at) => ({ id: at + 1, tags: ["a"] }));
const from = (start = 0) => all.slice(Number(start), Number(start) + 3);
const next = (start = 0, spell = (at: number) => `t${at}`) =>
  Number(start) + 3 < all.length ? spell(Number(start) + 3) : null;

const styles = {
  "a Link header": ({ at }, response) => (
    next(at) && response.setHeader("link", `<?at=${next(at, String)}>; rel="next"`),
    from(at)
  ),
  "an address": ({ at }) => ({ count: 7, results: from(at), next: next(at, (to) => `/?at=${to}`) }),
  OData: ({ at }) => ({ value: from(at), "@odata.nextLink": next(at, (to) => `/?at=${to}`) ?? undefined }),
  "a page token": ({ pageToken = "t0" }) => ({
    items: from(pageToken.slice(1)),
    nextPageToken: next(pageToken.slice(1)) ?? undefined,
  }),
  "a cursor under another name": ({ after = "t0" }) => ({
    data: from(after.slice(1)),
    included: all,
    meta: { end_cursor: next(after.slice(1)) },
  }),
  "the last id": ({ starting_after }) => ({ data: from(starting_after), has_more: next(starting_after) !== null }),
  "pages from 1": ({ page = 1 }) => (page < 1 ? 400 : { orders: from((page - 1) * 3), total: 7 }),
  "pages from 0": ({ page = 0 }) => from(page * 3),
  "an offset": ({ skip }) => ({ total: 7, rows: from(skip) }),
  "an offset from 1": ({ start = 1 }) => ({ items: from(Math.max(0, start - 1)) }),
  "no paging": () => ({ data: all }),
};

test.each(Object.entries(styles))(
  "from the address alone, Detect reads all items of an API with %s",
  async (_, answer) => {
    const { url } = await startApi(answer);
    const { settings, message } = await pressAction("rest", "detect", { url });
    expect(message).toContain("Found 2 fields");
    const run = await runStep("rest", settings);
    expect([run.error, run.rows.map(([id]) => id)]).toEqual([undefined, [1, 2, 3, 4, 5, 6, 7]]);
  },
);

test.each([
  ["no row has site", { place: "a", lines: [{ qty: 1 }] }],
  ["in lines, no row has qty", { site: null, lines: [{ quantity: 1 }] }],
  ["no row has lines", { site: "a", positions: [] }],
])("many items fail the run where %s, but a few do not", async (message, item) => {
  let data = Array(50).fill(item);
  const { url } = await startApi(() => ({ data }));
  const children = [{ name: "lines", fields: [{ name: "qty" }] }];
  const settings = { url, rows: "$.data[*]", fields: [{ name: "site" }], children };
  const errorOf = async (more = {}, options?) =>
    (await runStep("rest", { ...settings, ...more }, options)).error?.message;
  expect(await errorOf()).toContain(message);
  expect(await errorOf({}, { input: { fields: { n: "integer" }, rows: [[1]] } })).toContain(message);
  expect(await errorOf({ requirePaths: false })).toBeUndefined();
  data.push({ site: "a", lines: [{ qty: null }] });
  expect(await errorOf()).toBeUndefined();
  data = [item, item];
  expect(await errorOf()).toBeUndefined();
  expect(await errorOf({ requirePaths: true })).toContain(message);
});

test("where the paging is not found, Detect says so and a run fails", async () => {
  const { url } = await startApi(({ secret_way }) => ({ data: from(secret_way), total: 7 }));
  const { settings, message } = await pressAction("rest", "detect", { url });
  expect(message).toContain("could not find how to ask for them");
  expect((await runStep("rest", settings)).error.message).toContain("more pages follow");
  expect((await runStep("rest", { url })).error.message).toContain("more pages follow");
  expect((await runStep("rest", { url, rows: "$" })).error.message).toContain("more pages follow");
  const whole = await startApi(() => ({ data: [{ id: 1 }], total: 1 }));
  expect((await runStep("rest", { url: whole.url })).rows).toHaveLength(1);
});

test("XML answers give items and children, and a search by POST is sent only if it is said to read", async () => {
  const xml = '<r><o id="1"><l>5</l><l>6</l></o><o id="2"><l>7</l></o></r>';
  const { url, requests } = await startApi(() => xml);
  expect((await pressAction("rest", "detect", { url, method: "POST" })).message).toContain("is not sent just to look");
  expect(requests).toEqual([]);
  const detected = await pressAction("rest", "detect", { url, method: "POST", onlyReads: true });
  const { settings } = await pressAction("rest", "splitLists", detected.settings);
  const run = await runStep("rest", settings, { preview: true });
  expect([run.rows, run.port("l")]).toEqual([
    [[1], [2]],
    [
      [1, 1, 5],
      [1, 2, 6],
      [2, 1, 7],
    ],
  ]);
  const joined = await runStep("rest", { url, format: "xml", rows: "/r/o", fields: [{ name: "l" }], repeats: "join" });
  expect(joined.rows).toEqual([["5, 6"], ["7"]]);
});

test("a child output may lie within another", async () => {
  const { url } = await startApi(() => ({ id: 1, lines: [{ sku: "a", taxes: [5, 6] }] }));
  const children = [{ name: "lines" }, { name: "taxes", parent: "lines" }];
  const run = await runStep("rest", { url, rows: "$", key: ["id"], children });
  expect([run.rows, run.port("lines"), run.port("taxes")]).toEqual([
    [[1]],
    [[1, 1, "a"]],
    [
      [1, 1, 1, 5],
      [1, 1, 2, 6],
    ],
  ]);
});

const idField = [{ name: "id", type: "integer" }];

test.each([
  ['{"error": "try later"}', /has no list at \$.data\[\*\]: .*try later/],
  ["<html>Log in</html>", /cannot be read as JSON.*Log in/],
  ['{"data": [{"id": 1}', /cannot be read as JSON/],
  ["", /it is empty/],
])("the answer %j is not taken for no items", async (text, message) => {
  const { url } = await startApi(() => text);
  expect((await runStep("rest", { url, rows: "$.data[*]", fields: idField })).error.message).toMatch(message);
});

test("with a hop, items carry their row, and a bad item or request fails alone", async () => {
  const answers = { a: { data: [{ id: 1 }, { id: "x" }, { id: 2 }] }, b: 404, c: {}, d: { data: [{ id: 3 }] } };
  const { url } = await startApi(({ shop }) => answers[shop]);
  const parameters = [{ name: "shop", field: "shop" }];
  const settings = {
    url,
    parameters,
    rows: "$.data[*]",
    exampleFile: "a.json",
    mayLackItems: true,
    statusField: "status",
  };
  const input = { fields: { shop: "text" }, rows: [["a"], ["b"], ["c"], ["d"]] };
  const run = await runStep("rest", settings, {
    input,
    files: { "a.json": JSON.stringify(answers.d) },
    common: { copies: 2 },
  });
  expect(run.rows).toEqual([
    ["a", 1, 200],
    ["a", 2, 200],
    ["d", 3, 200],
  ]);
  expect(run.rejected).toEqual([expect.stringContaining('id "x" is not'), expect.stringContaining("404")]);
  expect(
    (
      await runStep("rest", {
        url: `${url}?shop=a`,
        rows: "$.data[*]",
        fields: idField,
        badValues: "null",
        keepZeros: true,
      })
    ).rows,
  ).toEqual([[1], [null], [2]]);
});

/** A flow that adds an API's items to a table. */
async function loader({ url, ...settings }, { resumable = false, output = {} } = {}) {
  const { sql, folder, connections } = await testDatabase("sqlite");
  await sql("CREATE TABLE t (id INTEGER, at TEXT)");
  const flow = {
    ...emptyFlow("transformation", "load"),
    resumable,
    connections: { ...connections, api: { type: "api", url } },
    steps: [
      { name: "Ask", type: "rest", settings: { connection: "api", url: "/", rows: "$.data[*]", ...settings } },
      { name: "Keep", type: "table-output", settings: { connection: "db", table: "t", ...output } },
    ],
    hops: [{ from: "Ask", to: "Keep" }],
  };
  return {
    sql,
    flow,
    run: async (options = {}) => (await runFlow({ flow, file: join(folder, "load.transform.yaml") }, options)).result,
    ids: async () => (await sql("SELECT id FROM t ORDER BY id")).map(([id]) => Number(id)),
  };
}

describe("a cursor", () => {
  const fields = [...idField, { name: "at", type: "instant" }];
  const cursor = { field: "at", parameter: "since" };
  const at = (minute: number) => `2024-03-01T10:${minute}:00Z`;

  test.each([
    ["leaves out the value", (item, since) => !item.at || item.at > since],
    ["includes the value", (item, since) => !item.at || item.at >= since],
    ["ignores the parameter", () => true],
  ])("gives each item once, where the server %s", async (_, isSent) => {
    const items = [
      { id: 1, at: at(10) },
      { id: 2, at: at(30) },
      { id: 3, at: null },
      { id: 4, at: "2999-01-01T00:00:00Z" },
    ];
    items.push({ id: 0, at: "2020-01-01T00:00:00Z" });
    let status;
    const { url, requests } = await startApi(
      ({ since }) => status ?? { data: items.filter((item) => !since || isSent(item, since)) },
    );
    const { run, ids } = await loader({ url, fields, cursor });
    await run();
    await run();
    expect(await ids()).toEqual([0, 1, 2, 3, 4]);
    expect(decodeURIComponent(requests[1].url)).toMatch(/since=2024-03-01T09:29:\d\dZ$/);
    items.push({ id: 5, at: at(30) }, { id: 6, at: at(27) }, { id: 7, at: at(50) });
    items[0].at = at(40);
    status = 403;
    expect((await run()).status).toBe("failure");
    status = undefined;
    await run();
    await run();
    expect(await ids()).toEqual([0, 1, 1, 2, 3, 4, 5, 6, 7]);
    await run({ backfill: { from: at(27), to: at(30), removed: true } });
    expect(await ids()).toEqual([0, 1, 1, 2, 3, 4, 5, 6, 6, 7]);
  });

  test.each([3, MOST_REMEMBERED + 5])("gives none of %i items again after the flow is edited", async (length) => {
    const items = Array.from({ length }, (_, id) => ({ id, at: at(id < 5 ? 10 : 20 + (id % 30)), more: 1 }));
    const { url } = await startApi(() => ({ data: items }));
    const { run, ids, flow, sql } = await loader({ url, fields, cursor }, { output: { missingFields: "allow" } });
    await sql("ALTER TABLE t ADD more INTEGER");
    await sql("CREATE INDEX by_id ON t (id)");
    const [ask, adding] = flow.steps;
    flow.steps[1] = { ...adding, type: "insert-update", settings: { ...adding.settings, keys: [{ column: "id" }] } };
    await run();
    flow.steps[1] = adding;
    await run();
    Object.assign(ask.settings, { key: ["id", "more"], fields: [{ name: "more", type: "integer" }, ...fields] });
    await run();
    items.push({ id: length, at: at(55), more: 1 });
    await run();
    expect(await ids()).toEqual(items.map(({ id }) => id));
    Object.assign(ask.settings, { key: [], fields });
    expect((await run()).log).toContain("no longer has the field more");
  });

  test.each([[[]], [["id"]]])("with the key %j, gives no item again after its fields are renamed", async (key) => {
    const items = [1, 2].map((id) => ({ id, at: at(10) }));
    const { url } = await startApi(() => ({ data: items }));
    const { run, ids, flow } = await loader({ url, fields, cursor, key });
    await run();
    const changes = fields.map(({ name }, index) => ({ path: ["fields", index, "name"], name: `new_${name}` }));
    const [ask, adding] = flow.steps;
    const alone = { ...flow, steps: [ask], hops: [] };
    const environment = createEnvironment({ flow: alone, file: "/a.transform.yaml" });
    const outcome = await renameFields(alone, ask.name, changes, { environment, ask: alwaysLook });
    expect(outcome.refusal).toBeUndefined();
    ask.settings = outcome.flow.steps[0].settings;
    adding.settings.columns = fields.map(({ name }) => ({ field: `new_${name}`, column: name }));
    items.push({ id: 3, at: at(11) });
    await run();
    expect(await ids()).toEqual([1, 2, 3]);
  });

  /** Loads orders into `t` by the given keys, and replaces their lines. The API has one order on each page. */
  async function orderLoader(keys = ["id"]) {
    const orders: object[] = [];
    const { url } = await startApi(({ page = 1 }) => ({ data: orders.slice(page - 1, Number(page)) }));
    const children = [{ name: "lines", fields: [{ name: "sku" }] }];
    const paging = { paging: "page", pageParameter: "page" };
    const { flow, sql, run } = await loader({ url, fields, cursor, key: ["id"], children, ...paging });
    const lines = { connection: "db", table: "lines" };
    flow.steps[1].type = "insert-update";
    flow.steps[1].settings.keys = keys.map((column) => ({ column }));
    flow.steps.push(
      { name: "Old", type: "delete", settings: { ...lines, keys: [{ column: "parent_id", field: "id" }] } },
      { name: "Lines", type: "table-output", settings: { ...lines, createTable: true } },
    );
    flow.hops.unshift({ from: "Ask", to: "Old" });
    flow.hops.push({ from: "Ask", to: "Lines", output: "lines" });
    const order = (id: number, minute: number) => ({ id, at: at(minute), lines: [{ sku: `v${minute}` }] });
    async function stored() {
      expect((await run()).error).toBeUndefined();
      return (await sql("SELECT id, substr(at, 15, 2), sku FROM t JOIN lines ON parent_id = id ORDER BY 1, 2")).join(
        " ",
      );
    }
    return { orders, order, stored, sql, run, flow };
  }

  test("replaces the lines of an order that has changed within one value of the cursor", async () => {
    const { orders, order, stored } = await orderLoader();
    orders.push(order(1, 10));
    await stored();
    orders[0] = { ...order(1, 10), lines: [{ sku: "new" }] };
    expect([await stored(), await stored()]).toEqual(["1,10,new", "1,10,new"]);
    orders[0] = order(1, 10);
    expect(await stored()).toBe("1,10,v10");
  });

  test.for(["Ask", "Log"])(
    "gives such an edit to no table that only adds rows, with the orders from %s",
    async (from) => {
      const { orders, order, stored, flow, sql } = await orderLoader();
      flow.steps.push({
        name: "Log",
        type: "table-output",
        settings: { connection: "db", table: "log", createTable: true },
      });
      flow.hops.find(({ to }) => to === flow.steps[1].name).from = from;
      flow.hops.push({ from: "Ask", to: "Log" });
      orders.push(order(1, 10));
      await stored();
      orders.splice(0, 1, { ...order(1, 10), lines: [{ sku: "new" }] }, order(2, 11));
      expect([await stored(), await stored()]).toEqual(Array(2).fill("1,10,new 2,11,v11"));
      orders[0] = order(1, 10);
      expect([await stored(), await sql("SELECT id FROM log")]).toEqual(["1,10,v10 2,11,v11", [[1], [2]]]);
    },
  );

  test("such an edit deletes no row that a table which only adds rows would not get again", async () => {
    const { orders, order, run, flow, sql } = await orderLoader();
    await sql("CREATE UNIQUE INDEX by_id ON t (id)");
    await sql(
      "CREATE TABLE lines (parent_id INTEGER REFERENCES t (id) ON DELETE CASCADE, lines_number INTEGER, sku TEXT)",
    );
    Object.assign(flow.steps[1], { type: "table-output", settings: { connection: "db", table: "t" } });
    flow.steps[2].settings = { connection: "db", table: "t", keys: [{ column: "id" }] };
    for (const sku of ["old", "new"]) {
      orders[0] = { ...order(1, 10), lines: [{ sku }] };
      expect([(await run()).error, await sql("SELECT count(*) FROM lines")]).toEqual([undefined, [[1]]]);
    }
  });

  test("gives an edit that is undone within one value of the cursor, and no item that has stayed", async () => {
    const items = [1, 2].map((id) => ({ id, at: at(10), status: "open" }));
    const { url } = await startApi(() => ({ data: items }));
    const { run, sql, flow } = await loader(
      { url, fields: [...fields, { name: "status" }], cursor },
      { output: { keys: [{ column: "id" }] } },
    );
    flow.steps[1].type = "insert-update";
    await sql("ALTER TABLE t ADD status TEXT");
    await run();
    await sql("UPDATE t SET status = 'untouched' WHERE id = 2");
    for (const status of ["held", "open", "held"]) {
      items[0].status = status;
      await run();
      expect(await sql("SELECT status FROM t ORDER BY id")).toEqual([[status], ["untouched"]]);
    }
  });

  test.each(["DELETE FROM lines", "DROP TABLE lines"])(
    "fills a table beside its Delete again after %s",
    async (text) => {
      const { orders, order, stored, sql } = await orderLoader();
      orders.push(order(1, 10));
      await stored();
      await sql(text);
      expect(await stored()).toBe("1,10,v10");
    },
  );

  test("leaves the latest version of an item, in whichever order and run the versions come", async () => {
    const { orders, order, stored } = await orderLoader();
    orders.push(order(1, 30), order(2, 10), order(1, 20), order(2, 40));
    expect(await stored()).toBe("1,30,v30 2,40,v40");
    orders.unshift(order(1, 25));
    orders.push(order(2, 35));
    expect(await stored()).toBe("1,30,v30 2,40,v40");
    expect(await stored()).toBe("1,30,v30 2,40,v40");
  });

  test("keeps the version of an earlier run where the API lists only an older one", async () => {
    const { orders, order, stored, run } = await orderLoader();
    orders.push(order(1, 30));
    await stored();
    orders[0] = order(2, 31);
    await stored();
    orders.push(order(1, 20), order(3, 20));
    expect((await run()).log).toContain("Left out 1 item");
    expect(await stored()).toBe("1,30,v30 2,31,v31 3,20,v20");
    orders[1] = { ...order(1, 35), at: "2099-01-01T10:35:00Z" };
    await stored();
    orders[1] = order(1, 40);
    expect(await stored()).toBe("1,40,v40 2,31,v31 3,20,v20");
  });

  test("follows the API where a clock without a zone may have been put back", async () => {
    const { orders, order, stored, flow } = await orderLoader();
    flow.steps[0].settings.fields = [...idField, { name: "at", type: "datetime" }];
    for (const minute of [50, 10, 50]) {
      orders[0] = { ...order(1, minute), at: at(minute).replace("Z", "") };
      expect(await stored()).toBe(`1,${minute},v${minute}`);
    }
  });

  test("gives an item once where its own row replaces old ones, and stops if a table wants its versions", async () => {
    for (const keys of [["id"], ["id", "at"]]) {
      const { orders, order, sql, run, flow } = await orderLoader(keys);
      flow.hops.at(-1).output = undefined;
      flow.steps[2].settings.keys = [{ column: "id" }];
      orders.push(order(1, 10), order(2, 10), order(1, 20));
      const { log } = await run();
      if (keys.length > 1) expect(log).toContain("id 1 comes in two versions");
      else expect((await sql("SELECT id, substr(at, 15, 2) FROM lines ORDER BY 1")).join(" ")).toBe("1,20 2,10");
    }
  });

  test("gives all versions to a table that keeps them, and stops if another needs them in order", async () => {
    const { orders, order, sql, run, flow } = await orderLoader(["id", "at"]);
    orders.push(order(1, 30), order(1, 20));
    expect((await run()).log).toMatch(/id 1 .* after a later version/);
    flow.steps.length = 2;
    flow.hops = [{ from: "Ask", to: "Keep" }];
    await run();
    expect(await sql("SELECT count(*) FROM t")).toEqual([[2]]);
  });

  test("is sent in a body, from its start, by its mask", async () => {
    const { url, requests } = await startApi(() => ({
      data: [
        { id: 1, at: at(10) },
        { id: 2, at: at(30) },
      ],
    }));
    const own = { field: "at", start: at(20), mask: "yyyyMMddHHmm", lookBackMinutes: 0, staging: true };
    const settings = { url, fields, method: "POST", onlyReads: true, body: '{"after": "{cursor}"}', cursor: own };
    const { run, ids } = await loader(settings, { output: { existingRows: "replace" } });
    await run();
    expect(await ids()).toEqual([2]);
    await run();
    expect(await ids()).toEqual([]);
    expect(requests.map(({ body }) => body)).toEqual(['{"after": "202403011019"}', '{"after": "202403011029"}']);
  });

  test("by ids goes on after the last, and with very many equal values misses and doubles nothing", async () => {
    const items = Array.from({ length: 1.1 * MOST_REMEMBERED }, (_, id) => ({ id, at: 5 }));
    const { url, requests } = await startApi(() => ({ data: items }));
    const { run, ids } = await loader({
      url,
      fields: [...idField, { name: "at", type: "integer" }],
      cursor: { ...cursor, lookBackIds: 0 },
    });
    await run();
    items.push({ id: -1, at: 6 }, { id: -2, at: 5 });
    await run();
    expect([(await ids()).length, requests[1].url]).toEqual([items.length, "/?since=4"]);
  });

  test("forgets the oldest items where there is no room, and then starts after them", () => {
    const newest = new NewestItems(undefined, 2);
    for (const value of [1n, 3n, 2n, 2n]) newest.add([value, "a"]);
    expect(newest.position(0n)).toEqual({ from: "3", seen: ["3 a"] });
  });

  test("stops rather than shorten a look-back that has too many items", () => {
    const own = [...idField, { name: "at", type: "integer" }];
    const items = Array.from({ length: MOST_REMEMBERED_FOR_ADDING + 1 }, (_, id) => ({
      number: id,
      cells: [String(id), "500"],
      kinds: [],
    }));
    const given = { field: "at", lookBackIds: 100, staging: false };
    const plan = planCursor(given, { fields: own, key: [] }, own, { conventions: defaultConventions });
    const news = plan.open({ mustNotRepeat: true, moveTo() {} }, new Logger(() => {}, "nothing", ""));
    news.newAmong(items);
    expect(() => news.move()).toThrow(/before 501 would be missed.*cursor.lookBackIds/);
    given.lookBackIds = 0;
    expect(() => news.move()).not.toThrow();
  });

  /** A resumable load of many items, which fails once at its second page. */
  async function resumed(pages: object[][], type: string, output = {}) {
    let failsAt = "2";
    const { url } = await startApi(({ page = "1" }) =>
      page === failsAt ? 403 : { data: pages[page - 1], next: page < pages.length ? `?page=${+page + 1}` : null },
    );
    const settings = { url, fields, cursor, paging: "address", pagePath: "next" };
    const load = await loader(settings, { resumable: true, output: { commitRows: 5000, ...output } });
    await load.sql("CREATE INDEX by_id ON t (id)");
    load.flow.steps[1].type = type;
    expect([(await load.run()).status, (await load.ids()).length]).toEqual(["failure", pages[0].length]);
    failsAt = "none";
    expect((await load.run()).status).toBe("success");
    return load;
  }
  const crowd = () => Array.from({ length: MOST_REMEMBERED + 1 }, (_, id) => ({ id: id + 2, at: at(40) }));

  test("of a resumable load looks back all the way", async () => {
    const pages = [crowd(), [{ id: 1, at: at(30) }]];
    const { run, ids } = await resumed(pages, "table-output");
    pages[1].push({ id: 0, at: at(20) });
    await run();
    expect(await ids()).toHaveLength(MOST_REMEMBERED + 3);
  });

  test("of a resumed load compares versions with all committed items", async () => {
    const pages = [
      [{ id: 1, at: at(30) }, ...crowd()],
      [
        { id: 1, at: at(20) },
        { id: 0, at: at(10) },
      ],
    ];
    const { sql } = await resumed(pages, "insert-update", { keys: [{ column: "id" }] });
    expect(await sql("SELECT substr(at, 15, 2) FROM t WHERE id < 2 ORDER BY id")).toEqual([["10"], ["30"]]);
  });

  test("leaves out an older version that comes after a resumed load has committed the newer", async () => {
    const items = [
      [1, 30],
      [2, 10],
      [3, 10],
      [4, 10],
      [1, 20],
    ].map(([id, minute]) => ({ id, at: at(minute) }));
    let failsAt = "5";
    const { url } = await startApi(({ page }) =>
      page === failsAt ? 403 : { data: items.slice(page - 1, Number(page)) },
    );
    const output = { commitRows: 1, keys: [{ column: "id" }] };
    const { flow, run, sql, ids } = await loader(
      { url, fields, cursor, paging: "page", firstNumber: 1 },
      { resumable: true, output },
    );
    flow.steps[1].type = "insert-update";
    expect([(await run()).status, (await ids())[0]]).toEqual(["failure", 1]);
    failsAt = "none";
    expect((await run()).status).toBe("success");
    expect(await sql("SELECT substr(at, 15, 2) FROM t WHERE id = 1")).toEqual([["30"]]);
  });
});

describe.each([
  ["pages", { paging: "page", firstNumber: 1 }, ({ page }) => Number(page) - 1],
  ["addresses", { paging: "address", pagePath: "next" }, ({ p = 0 }) => Number(p)],
  ["cursors", { paging: "cursor", pagePath: "token" }, ({ cursor = 0 }) => Number(cursor)],
])("a resumable load by %s", (_, paging, pageOf) => {
  async function start(extra = {}) {
    const items = Array.from({ length: 20 }, (_, id) => ({ id, at: `2024-03-01T10:00:${59 - id}Z` }));
    const state = { failsAt: 4, asked: [] };
    const { url } = await startApi((query) => {
      const page = pageOf(query);
      state.asked.push(page);
      const token = page < 6 ? String(page + 1) : null;
      const data = items.slice(page * 3, page * 3 + 3);
      return page === state.failsAt ? 403 : { data, token, next: token && `?p=${token}&api_key=${query.api_key}` };
    });
    const settings = {
      url: `${url}?api_key=\${API_KEY}`,
      fields: [...idField, { name: "at", type: "instant" }],
      ...paging,
      ...extra,
    };
    const load = await loader(settings, { resumable: true, output: { commitRows: 5 } });
    const run = (options = {}) => load.run({ variables: { API_KEY: "key-0123456789-abcdef" }, ...options });
    expect((await run()).status).toBe("failure");
    Object.assign(state, { failsAt: -1, asked: [] });
    return { ...load, run, items, state };
  }

  test("goes on from its last page, and stores no key", async () => {
    const { run, ids, items, state, sql } = await start();
    expect(await ids()).toHaveLength(12);
    expect(JSON.stringify(await sql("SELECT * FROM samovar_state"))).not.toContain("key-0123");
    expect((await run()).status).toBe("success");
    expect([await ids(), state.asked[0]]).toEqual([items.map(({ id }) => id), 3]);
  });

  test("is refused once the items have shifted", async () => {
    const { run, items } = await start();
    items.shift();
    expect((await run()).log).toContain("now has other items");
  });

  test("with a cursor doubles nothing in the run after", async () => {
    const { run, ids, items } = await start({ cursor: { field: "at", parameter: "since" } });
    expect(await ids()).toHaveLength(12);
    expect((await run()).status).toBe("success");
    expect((await run()).status).toBe("success");
    expect(await ids()).toEqual(items.map(({ id }) => id));
  });
});

test("with missingLists: fail, a row that lacks a list fails in every format", async () => {
  const json = [{ id: 1, l: [5] }, { id: 2 }];
  const files = { "a.json": JSON.stringify(json), "a.xml": '<r><o id="1"><l>5</l><l>6</l></o><o id="2"/></r>' };
  const { url } = await startApi(() => json);
  const sources = { rest: { url }, "json-input": { file: "a.json" }, "xml-input": { file: "a.xml", rows: "/r/o" } };
  for (const [type, source] of Object.entries(sources)) {
    const settings = { ...source, children: [{ name: "l" }], missingLists: "fail" };
    const detected = type === "rest" ? (await pressAction(type, "detect", settings)).settings : {};
    const { error, rows, rejected } = await runStep(type, { ...settings, ...detected }, { files });
    expect([error, rows.length, rejected]).toEqual([undefined, 1, [expect.stringContaining("missingLists")]]);
  }
});

test("a value that does not fit a detected type says that it was detected", async () => {
  const { url } = await startApi(({ page = "1" }) => ({
    data: Number(page) > 5 ? [] : [{ id: Number(page), lines: [{ qty: page === "5" ? 2.5 : 1 }] }],
  }));
  const settings = {
    url,
    paging: "page",
    firstNumber: 1,
    rows: "$.data[*]",
    key: ["id"],
    children: [{ name: "lines" }],
  };
  expect((await runStep("rest", settings)).rejected).toEqual([expect.stringMatching(/"2.5".*type was detected/)]);
});

test("a step with a cursor keeps its detected fields on a night with no items", async () => {
  let data = [{ id: 1, u: 5 }];
  const { url } = await startApi(() => ({ data }));
  const db = await testDatabase("sqlite");
  const read = { name: "Read", type: "rest", url, rows: "$.data[*]", cursor: { field: "u", parameter: "since" } };
  const load = { name: "Load", type: "table-output", connection: "db", table: "items", createTable: true };
  const text = JSON.stringify({
    samovar: 1,
    connections: db.connections,
    steps: [read, load],
    hops: [{ from: "Read", to: "Load" }],
  });
  for (const items of [data, [], [{ id: 2, u: 6 }]]) {
    data = items;
    expect((await db.run(text)).error).toBeUndefined();
  }
  expect(await db.sql("SELECT id FROM items ORDER BY id")).toEqual([[1], [2]]);
});

test("a key that only a late page has is not dropped unseen", async () => {
  const { url } = await startApi(({ page = "1" }) => ({
    data: Number(page) > 5 ? [] : [{ id: Number(page), ...(page === "5" && { late: "x" }) }],
  }));
  const { error, rejected } = await runStep("rest", { url, paging: "page", firstNumber: 1, rows: "$.data[*]" });
  expect([error, rejected]).toEqual([undefined, [expect.stringContaining("late")]]);
});

describe.each([
  ["page", ({ page }) => (page - 1) * 3],
  ["offset", ({ offset }) => Number(offset)],
])("paging by %s", (paging, startOf) => {
  /** Changes the items once, just before the page that starts at `when` is given. */
  async function read(change, { when = 3, ...more } = {}) {
    const items = Array.from("abcdefg", (code) => ({ kind: "x", code, n: 0 }));
    let isDue = true;
    const { url } = await startApi((query) => {
      const start = startOf(query);
      if (start === when && isDue) [isDue] = [false, change(items)];
      return items.slice(start, start + 3);
    });
    const fields = [{ name: "code" }];
    const firstNumber = paging === "page" ? 1 : 0;
    const { error, rows } = await runStep("rest", { url, paging, firstNumber, rows: "$[*]", fields, ...more });
    return error?.message ?? rows.join("");
  }

  test("fails where an item would be skipped or repeated", async () => {
    const changes = [(all) => all.shift(), (all) => all.unshift({ code: "z" }), (all) => all.push(all.shift())];
    for (const change of changes) expect(await read(change)).toContain("pages have shifted");
    expect(await read(changes[0], { when: 6 })).toContain("pages have shifted");
    expect(await read(changes[0], { checkShifts: false })).toBe("abcefg");
  });

  test("goes on where items are edited, or come and go further on", async () => {
    expect(await read((all) => all[2].n++)).toBe("abcdefg");
    expect(await read((all) => all.push(all.splice(4, 1)[0], { code: "h" }))).toBe("abcdfgeh");
  });
});

test("an item's strings can keep their quotes, and lose half a character", async () => {
  const { url } = await startApi(() => String.raw`[{"a":"1","b":"\ud83d"}]`);
  const settings = { url, rows: "$[*]", fields: [{ name: "a", isJson: true }, { name: "b" }] };
  expect((await runStep("rest", settings)).rejected).toEqual([expect.stringContaining("half a character")]);
  expect((await runStep("rest", { ...settings, halfCharacters: "replace" })).rows).toEqual([['"1"', "\ufffd"]]);
});
