import { HOST, PASSWORD, startHttp, startSftp, startSmtp } from "../engine/testing/network-servers.mjs";
import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

test("a job fetches by HTTP, sends and fetches by SFTP, and mails, from its forms", async ({ page, designer }) => {
  designer.write({ "server/in/.keep": "" });
  const http = await startHttp(({ headers }, response) =>
    headers.authorization === `Basic ${btoa(`ana:${PASSWORD}`)}`
      ? response.end("EUR,1.08")
      : response.writeHead(401).end(),
  );
  const [sftp, smtp] = [await startSftp(designer.path("server")), await startSmtp()];
  const account = { user: "ana", password: "${PASSWORD}" };
  const remote = { ...account, host: HOST, port: Number(sftp.variables.PORT), remoteFolder: "in" };
  const mailServer = { ...account, host: HOST, port: Number(smtp.variables.PORT), security: "none" };
  const entries = [
    { name: "Start", type: "start" },
    { name: "Fetch", type: "http", url: http.url, to: "rates.csv", authentication: "basic", ...account },
    { name: "Send", type: "upload", file: "rates.csv", existing: "replace", ...remote },
    { name: "Get", type: "download", to: "back", existing: "replace", ...remote, hostKey: sftp.variables.HOST_KEY },
    {
      name: "Tell",
      type: "mail",
      from: "etl@example.com",
      to: "nobody@example.com",
      file: "back/*.csv",
      ...mailServer,
    },
  ];
  const hops = entries.slice(1).map(({ name }, at) => ({ from: entries[at].name, to: name }));
  designer.env.PASSWORD = PASSWORD;
  await designer.open({ "rates.job.yaml": JSON.stringify({ samovar: 1, entries, hops }) });
  async function fill(entry, label, text) {
    await designer.step(entry).click();
    await page.locator(".inspector").getByLabel(label, { exact: true }).fill(text);
  }
  async function run(outcome) {
    await button(page, "Run").click();
    await expect(page.getByRole("status")).toContainText(outcome);
  }

  await fill("Fetch", "Address", `${http.url}/rates.csv`);
  await run(sftp.variables.HOST_KEY);
  expect(sftp.passwords, "an unknown server is told no password").toEqual([]);
  await fill("Send", "Server's key", sftp.variables.HOST_KEY);
  await run("nobody@example.com");
  await page.getByRole("tab", { name: "Log" }).click();
  await expect(page.getByRole("tabpanel", { name: "Log" })).toContainText("No such user");
  await expect(page.locator("body")).not.toContainText(PASSWORD);
  await fill("Tell", "To", "ana@example.com");
  await fill("Tell", "Subject", "Rates");
  await run("Finished");

  expect(http.requests.at(-1).url).toBe("/rates.csv");
  for (const file of ["server/in/rates.csv", "back/rates.csv"]) expect(designer.read(file)).toBe("EUR,1.08");
  expect(smtp.mails).toMatchObject([{ to: ["ana@example.com"], text: expect.stringContaining("Subject: Rates") }]);
  expect(smtp.mails[0].text).toContain(btoa("EUR,1.08"));
});
