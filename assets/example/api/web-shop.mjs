// A small API to try web-orders.transform.yaml on. Start it with `node api/web-shop.mjs`. It gains an order each minute.
import { createServer } from "node:http";

const PAGE = 50;
const MINUTE = 60_000;
const teas = ["Assam breakfast", "Earl Grey", "Jasmine pearls", "Masala chai"];
const openedAt = Date.now() - 200 * MINUTE;

const order = (id) => ({
  id,
  updated_at: new Date(openedAt + id * MINUTE).toISOString(),
  customer: { email: `customer${id % 37}@example.com` },
  lines: teas.slice(id % teas.length).map((tea, line) => ({ tea, packs: 1 + ((id + line) % 3) })),
});

const server = createServer((request, response) => {
  const { pathname, searchParams: query } = new URL(request.url, "http://localhost");
  if (pathname !== "/orders") return response.writeHead(404).end();
  const all = Array.from({ length: Math.floor((Date.now() - openedAt) / MINUTE) }, (_, at) => order(at + 1));
  const since = new Date(query.get("updated_since") ?? 0);
  const left = all.filter(({ id, updated_at }) => id > Number(query.get("cursor")) && new Date(updated_at) > since);
  const data = left.slice(0, PAGE);
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ data, next_cursor: left.length > PAGE ? String(data.at(-1).id) : null }));
});
server.listen(process.argv[2] ?? 8642, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
