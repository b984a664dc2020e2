import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";

const PAGE = 500;

const order = (id) => ({
  id,
  updated_at: new Date(Date.UTC(2024, 0, 1) + id * 1000).toISOString().replace(".000", ""),
  customer: { email: `customer${id % 9973}@example.com` },
  lines: [1, 2].map((line) => ({ sku: `S${(id * line) % 4999}`, packs: line + (id % 7) })),
});

/** Its pages are made beforehand, so that the server takes little of the time. */
async function startApi(count) {
  const last = Math.ceil(count / PAGE) - 1;
  const pages = Array.from({ length: last + 1 }, (_, page) => {
    const data = Array.from({ length: PAGE }, (_order, at) => order(page * PAGE + at));
    return Buffer.from(JSON.stringify({ data, next_cursor: page < last ? String(page + 1) : null }));
  });
  const server = createServer(({ url }, response) => response.end(pages[Number(/cursor=(\d+)/.exec(url)?.[1] ?? 0)]));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** What someone would write by hand. It checks no value, and keeps no cursor. */
const script = `
import { createWriteStream } from "node:fs";
const [orders, lines] = ["orders", "lines"].map((name) => createWriteStream(name + "-by-hand.csv"));
orders.write("id,updated_at,email\\n");
lines.write("parent_id,lines_number,sku,packs\\n");
for (let cursor = "0"; cursor; ) {
  const { data, next_cursor } = await (await fetch(process.argv[1] + "/orders?cursor=" + cursor)).json();
  orders.write(data.map((each) => [each.id, each.updated_at, each.customer.email] + "\\n").join(""));
  lines.write(data.flatMap(({ id, lines }) => lines.map((each, at) => [id, at + 1, each.sku, each.packs] + "\\n")).join(""));
  cursor = next_cursor;
}`;

const flowFor = (url) => ({
  samovar: 1,
  parameters: { OUT: {} },
  connections: { shop: { type: "api", url } },
  steps: [
    {
      name: "ask",
      type: "rest",
      connection: "shop",
      url: "orders",
      paging: "cursor",
      pagePath: "next_cursor",
      rows: "$.data[*]",
      fields: [
        { name: "id", type: "integer" },
        { name: "updated_at", type: "instant" },
        { name: "email", path: "customer.email" },
      ],
      key: ["id"],
      children: [{ name: "lines", fields: [{ name: "sku" }, { name: "packs", type: "integer" }] }],
    },
    ...["orders", "lines"].map((name) => ({ name, type: "text-file-output", file: `\${OUT}/${name}.csv` })),
  ],
  hops: [
    { from: "ask", to: "orders" },
    { from: "ask", output: "lines", to: "lines" },
  ],
});

export default [
  {
    name: "api-orders",
    async run(bench) {
      const { server, url } = await startApi(bench.rows / 20);
      try {
        const yardstick = { name: "A script", ...(await bench.node(["--input-type=module", "--eval", script, url])) };
        const ours = await bench.samovar(bench.flow("api.transform.yaml", JSON.stringify(flowFor(url))));
        for (const name of ["orders", "lines"])
          await bench.sameBytes(join(bench.out, `${name}.csv`), join(bench.out, `${name}-by-hand.csv`));
        return { ours, yardstick, note: "a twentieth of the rows, as orders with two lines each" };
      } finally {
        server.close().closeAllConnections();
      }
    },
  },
];
