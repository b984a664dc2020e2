import { HOST, PASSWORD, startSftp } from "../engine/testing/network-servers.mjs";
import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

test("a file is picked on a server, previewed and run", async ({ page, designer }) => {
  designer.write({ "server/out/orders.csv": "tea,packets\nSencha,3\n" });
  const { PORT, HOST_KEY } = (await startSftp(designer.path("server"))).variables;
  const steps = [{ name: "Read", type: "text-file-input" }];
  await designer.open({ "samovar.yaml": "samovar: 1\n", "read.transform.yaml": JSON.stringify({ samovar: 1, steps }) });
  const dialog = page.getByRole("dialog");
  const fill = (label, text) => dialog.getByLabel(label, { exact: true }).fill(text);

  await designer.command("New connection…");
  await fill("Name", "partner");
  await dialog.getByLabel("Type", { exact: true }).selectOption("sftp");
  for (const pair of Object.entries({ Server: HOST, Port: PORT, User: "ana", Password: PASSWORD })) await fill(...pair);
  await button(dialog, "Test").click();
  await expect(dialog).toContainText(HOST_KEY);
  await fill("Server's key", HOST_KEY);
  await button(dialog, "Test").click();
  await expect(dialog).toContainText("Connected to");
  await button(dialog, "Save").click();

  await designer.step("Read").click();
  await button(page, "Browse servers for File").click();
  for (const name of ["partner", "out"]) await button(dialog, name).click();
  await expect(dialog).toContainText("sftp://partner/~/out");
  await button(dialog, "orders.csv").click();
  const file = page.locator(".inspector").getByLabel("File", { exact: true });
  await expect(file).toHaveValue("sftp://partner/~/out/orders.csv");
  await expect(page.getByRole("tabpanel", { name: "Data" })).toContainText("Sencha");
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished");
});
