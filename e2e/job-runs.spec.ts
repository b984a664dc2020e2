import { drawing } from "./drawing.ts";
import { expect, test } from "./fixture.ts";

const settings = "samovar: 1\nenvironment: dev\nenvironments: { dev: { A: a }, prod: { A: b } }\n";

const loop = {
  "samovar.yaml": settings,
  "shops.job.yaml": `samovar: 1
entries:
  - { name: Start, type: start }
  - { name: List, type: transformation, file: list.transform.yaml }
  - { name: Each, type: transformation, file: load.transform.yaml, forEachRow: true, parameters: [{ name: SHOP, field: n }] }
hops: [{ from: Start, to: List }, { from: List, to: Each }]
`,
  "list.transform.yaml": `samovar: 1
steps: [{ name: Rows, type: generate-rows, count: 31, numberField: n }, { name: Keep, type: rows-to-result }]
hops: [{ from: Rows, to: Keep }]
`,
  "load.transform.yaml": `samovar: 1
parameters: { SHOP: { default: "31" } }
steps:
  - { name: Read, type: text-file-input, file: "in/\${SHOP}.csv", fields: [{ name: n, type: integer }], onError: set-aside }
  - { name: Write, type: text-file-output, file: "out-\${SHOP}.csv", append: true }
hops: [{ from: Read, to: Write }]
`,
  ...Object.fromEntries(Array.from({ length: 31 }, (_, index) => [`in/${index + 1}.csv`, `n\n${7001 + index}\nx\n`])),
};

const branching = {
  "samovar.yaml": settings,
  "night.job.yaml": `samovar: 1
parameters: { SOURCE: { default: a.txt } }
entries:
  - { name: Start, type: start }
  - { name: Copy, type: copy-files, file: "\${SOURCE}", to: public }
  - { name: Note, type: write-to-log, message: Begun, checkpoint: true }
hops: [{ from: Start, to: Copy }, { from: Start, to: Note }]
`,
  "endless.transform.yaml":
    "samovar: 1\nsteps: [{ name: Rows, type: generate-rows, endless: true, intervalMilliseconds: 50 }]\n",
  "b.txt": "b",
};

function partsOf(page) {
  return {
    button: (name) => page.getByRole("button", { name, exact: true }),
    show: (name) => page.getByRole("tab", { name, exact: true }).click(),
    status: page.getByRole("status"),
    about: page.getByRole("region", { name: "About this run" }),
  };
}

test("any run of a loop opens as it ran, and its flow is not deleted unawares", async ({ page, designer }) => {
  const { button, show, status, about } = partsOf(page);
  await designer.open(loop, { path: "shops.job.yaml" });
  await button("Run").click();
  await expect(status).toContainText("Finished with 31 rejected rows");
  await expect(about).toContainText("environment dev");
  await show("Errors");
  await button("All 31 runs with errors…").click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveCount(31);
  await page.getByLabel("Find a run").fill("SHOP = 2)");
  await page.getByRole("dialog").getByRole("listitem").click();
  await expect(about).toContainText("result row 2 · SHOP = 2 · environment dev");
  await expect(page.getByRole("tabpanel", { name: "Errors" })).toContainText("2.csv");
  await expect(button("Retry rows")).toBeEnabled();
  await show("Log");
  await expect(page.getByRole("log").getByText("Started")).toHaveCount(1);

  await test.step("previews have the run's parameters, after a reload too", async () => {
    await page.reload();
    await expect(button("Given: SHOP")).toBeVisible();
    await designer.step("Write").getByText("Write").click();
    await show("Data");
    await expect(page.getByRole("tabpanel", { name: "Data" })).toContainText(/7,?002/);
  });

  await test.step("unsaved edits are not run unawares, and get no counts", async () => {
    await page.getByLabel("File", { exact: true }).fill("other.csv");
    await button("Back").click();
    await button("Run").click();
    await button("Run what is saved").click();
    await expect.poll(() => designer.read("out-31.csv")).toBe("n\n7031\n7031\n");
    await button("Open the run of Each").click();
    await page.getByRole("dialog").getByRole("listitem").first().click();
    await expect(designer.step("Read")).toContainText("1 row");
    await expect(designer.step("Write")).toContainText("Not as it ran");
    await button("Another version ran").click();
    await expect(page.getByRole("table", { name: "Differences" })).toContainText("other.csv");
    await page.keyboard.press("Escape");
  });

  await show("Project");
  await drawing(page, designer).contextMenu(page.locator(".pane-left").getByText("load", { exact: true }), "Delete…");
  await expect(page.getByRole("dialog")).toContainText("“Each” in shops.job.yaml runs it");
});

test("branches are reordered, a job is mended through a parameter, and a hidden run is stopped", async ({
  page,
  designer,
}) => {
  const { button, show, status, about } = partsOf(page);
  const labels = page.locator(".hop-name");
  await designer.open(branching, { path: "night.job.yaml" });
  await expect(labels).toHaveText([/^1 · /, /^2 · /]);
  await designer.hop("Start", "Note").focus();
  await page.keyboard.press("Enter");
  await page.getByRole("radio", { name: "1" }).click();
  await designer.command("Follow this hop later");
  await expect(page.getByRole("radio", { name: "2" })).toBeChecked();
  await designer.command("Follow this hop earlier");
  await page.keyboard.press("Control+s");

  async function startWith(source) {
    await button("Start with options…").click();
    await page.getByLabel("SOURCE").fill(source);
    await button("Start").last().click();
  }
  await startWith("mistyped.txt");
  await expect(status).toContainText("Failed");
  await show("Performance");
  await expect(page.getByRole("rowheader")).toHaveText(["Start", "Note", "Copy"]);

  await page.reload();
  await button("Run").click();
  await expect(page.getByRole("dialog")).toContainText("SOURCE = mistyped.txt · environment dev");
  await button("Resume with its values…").click();
  await button("Resume").click();
  await expect(designer.step("Note")).toContainText("Skipped");
  await expect(status).toContainText(/Failed.*mistyped.txt/);
  await startWith("b.txt");
  await button("Resume with the new values…").click();
  await button("Resume").click();
  await expect(status).toContainText("Finished");
  await expect(designer.step("Note")).toContainText("Skipped");
  expect(designer.read("public/b.txt")).toBe("b");

  await test.step("a live run stays in reach behind a past run, a rename, a closed tab and a reload", async () => {
    await designer.command("Open endless");
    await show("Runs");
    await button("Run").click();
    await button("Stop").click();
    await button("Run").click();
    await expect(status).toContainText("Running");
    await page.getByRole("button", { name: /: Stopped, in dev$/ }).click();
    await expect(about).toContainText("Show the live run");
    await expect(page.getByRole("list", { name: "In progress" })).toContainText("endless");
    await expect(button("Stop")).toBeVisible();
    await designer.command("Rename or move flow…");
    await page.getByRole("dialog").getByLabel("Name").fill("forever");
    await button("Rename").click();
    await button("Close forever").click();
    await page.reload();
    await button("1 flow in progress").click();
    await page.getByRole("menuitem", { name: "Stop forever" }).click();
    await expect(button("1 flow in progress")).toBeHidden();
  });
});
