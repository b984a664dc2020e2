import { startHttp } from "../engine/testing/network-servers.mjs";
import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const TOKEN = "access-0123456789-abcdef";
const orders = [1, 2, 3].map((id) => ({ id, lines: [{ sku: `a${id}` }, { sku: `b${id}` }] }));

function answer({ url, headers }, response) {
  if (url === "/token") return response.end(JSON.stringify({ access_token: TOKEN, token_type: "Bearer" }));
  if (headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
  const isLast = url.includes("cursor=more");
  response.end(
    JSON.stringify({ data: isLast ? orders.slice(2) : orders.slice(0, 2), next_cursor: isLast ? null : "more" }),
  );
}

test("an API behind OAuth2 is connected, detected and split into two outputs", async ({ page, designer }) => {
  const { url } = await startHttp(answer);
  await designer.open({ "a.transform.yaml": "samovar: 1\nsteps:\n  - { name: Orders, type: rest, url: orders }\n" });
  await designer.step("Orders").click();
  await button(page, "New connection").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name", { exact: true }).fill("shop");
  await dialog.getByLabel("Base address").fill(url);
  await dialog.getByLabel("Authentication").selectOption("oauth-client");
  await dialog.getByLabel("Token address").fill(`${url}/token`);
  await dialog.getByLabel("Client id").fill("me");
  await dialog.getByLabel("Secret", { exact: true }).fill("client-secret-42");
  await button(dialog, "Test").click();
  await expect(dialog).toContainText("with a token");
  await button(dialog, "Save").click();

  await button(page, "Detect").click();
  await expect(page.getByText("next_cursor is sent back as cursor")).toBeVisible();
  await button(page, "Find lists").click();
  const data = page.getByRole("tabpanel", { name: "Data" });
  await data.getByText("lines 6").click();
  await expect(data.getByRole("gridcell", { name: "b3" })).toBeVisible();
  expect(designer.read("samovar.yaml")).not.toContain("client-secret");
});
