import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { drawing } from "./drawing.ts";
import { expect, test } from "./fixture.ts";

const FILE = "a.transform.yaml";

const flow = (name = "One") => `samovar: 1
# Written by hand.
steps:
  - { name: ${name}, type: generate-rows }
  - { name: Odd, type: from-a-plugin, depth: 3, list: [a, b] }
`;

const kettle = `<transformation><info><name>old</name></info>
<order><hop><from>Near</from><to>Nearer</to><enabled>Y</enabled></hop></order>
<step><name>Near</name><type>Dummy</type><GUI><xloc>60</xloc><yloc>20</yloc></GUI></step>
<step><name>Nearer</name><type>Dummy</type><GUI><xloc>20</xloc><yloc>20</yloc></GUI></step>
</transformation>`;

const button = (page, name) => page.getByRole("button", { name, exact: true });

async function addDummy(page) {
  await page.getByRole("searchbox", { name: "Find a step" }).fill("dummy");
  await page.keyboard.press("Enter");
}

test("saving keeps what it does not know, and never overwrites a change on disk unasked", async ({
  page,
  designer,
}) => {
  const draw = drawing(page, designer);
  await designer.open({ [FILE]: flow() });
  for (const name of ["One", "Odd"]) await designer.step(name).click();
  await designer.command("Save");
  await expect(page.getByRole("img", { name: "unsaved" })).toBeHidden();
  expect(designer.read(FILE)).toBe(flow());

  designer.write({ [FILE]: flow("Two") });
  await expect(designer.step("Two")).toBeVisible();
  await addDummy(page);
  designer.write({ [FILE]: flow("Three") });
  await expect(page.getByRole("alert")).toContainText("has changed on disk");
  await designer.command("Save");
  await button(page, "Cancel").click();
  expect(designer.read(FILE)).toBe(flow("Three"));
  await button(page, "Load from disk").click();
  await expect(designer.step("Three")).toBeVisible();
  await designer.command("Undo");
  expect((await draw.saved(FILE)).steps).toEqual([
    { name: "Two", type: "generate-rows" },
    { name: "Odd", type: "from-a-plugin", depth: 3, list: ["a", "b"] },
    { name: "Dummy", type: "dummy" },
  ]);
  expect(designer.read(FILE)).toContain("# Written by hand.\nsteps:");

  rmSync(designer.path(FILE));
  await expect(page.getByRole("alert")).toContainText("no longer on disk");
  await button(page, "Close a").click();
  await page.getByRole("dialog").getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("region", { name: "Welcome" })).toBeVisible();
  expect(designer.read(FILE)).toContain("Dummy");
});

test("edits come back after a crash, and a broken flow stays in its own tab", async ({ page, designer }) => {
  const drafts = () => (existsSync(join(designer.home, "drafts")) ? readdirSync(join(designer.home, "drafts")) : []);
  await designer.open({ [FILE]: flow(), "broken.transform.yaml": "samovar: 1\nsteps: 7\n" });
  await addDummy(page);
  await expect.poll(drafts).toEqual([expect.stringMatching(/\.json$/)]);
  await designer.stop("SIGKILL");
  await expect(page.getByRole("alert").first()).toContainText("Samovar does not answer");

  page.once("dialog", (prompt) => prompt.accept());
  await designer.launch(designer.path("broken.transform.yaml"));
  await expect(page.getByRole("alert")).toContainText("broken.transform.yaml line 2");
  await button(page, "a unsaved").click();
  await expect(page.getByRole("note")).toContainText("recovered");
  await expect(designer.step("Dummy")).toBeVisible();
  await button(page, "Close a").click();
  await button(page, "Don't save").click();
  await expect.poll(drafts).toEqual([]);
  expect(designer.read(FILE)).toBe(flow());

  designer.write({ "broken.transform.yaml": flow("Mended") });
  await expect(designer.step("Mended")).toBeVisible();
});

test("from the welcome page to a Kettle file, trust, and a Samovar file beside it", async ({ page, designer }) => {
  const draw = drawing(page, designer);
  designer.write({ "old.ktr": kettle });
  let socket;
  await page.routeWebSocket(/host$/, (route) => (socket = route).connectToServer());
  await designer.launch("--no-project");
  await expect(page.getByRole("navigation", { name: "Examples" })).toContainText("load-orders");
  designer.mayLoseConnection = true;
  await socket.close();
  await expect(page.getByRole("alert")).toContainText("Samovar does not answer");
  await expect(page.getByRole("alert")).toBeHidden();

  await button(page, "Open flow…").click();
  await page.getByRole("textbox", { name: "Name or path" }).fill(designer.path("old.ktr"));
  await page.keyboard.press("Enter");
  const [near, nearer] = [await designer.step("Near").boundingBox(), await designer.step("Nearer").boundingBox()];
  expect(near.x).toBeGreaterThan(nearer.x + nearer.width);

  await button(page, "Run").click();
  await expect(page.getByRole("alert")).toContainText("once you trust");
  await button(page, "Trust").click();
  await expect(page.getByRole("status")).toContainText("Finished");

  await designer.command("Save");
  await expect(page.getByText("Saved as old.transform.yaml")).toBeVisible();
  expect(designer.read("old.ktr")).toBe(kettle);
  expect(designer.read("old.transform.yaml")).toContain("{ from: Near, to: Nearer }");

  await designer.command("New transformation");
  await addDummy(page);
  await page.keyboard.press("ControlOrMeta+s");
  await draw.choose("old");
  await expect(page.getByRole("alert")).toContainText("already a flow called old");
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("daily/new");
  await page.keyboard.press("Enter");
  await expect(button(page, "Close new")).toBeVisible();
  expect(designer.read("daily/new.transform.yaml")).toContain("name: new");

  await designer.command("Close project");
  await page.getByRole("navigation", { name: "Recent projects" }).getByRole("button").click();
  await expect(page.getByRole("navigation", { name: "Open flows" })).toHaveText("oldnew");
});

test("undo does not take back the name that a flow was saved under", async ({ page, designer }) => {
  await designer.open({ [FILE]: "samovar: 1\nsteps: [{ name: One, type: dummy }, { name: Two, type: dummy }]\n" });
  await designer.step("Two").click();
  await page.keyboard.press("Delete");
  await page.keyboard.press("Control+Shift+S");
  await page.getByRole("dialog").getByLabel("Name").fill("second");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  await designer.step("One").click();
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+s");
  await expect.poll(() => designer.read("second.transform.yaml")).toContain("name: Two");
  expect(designer.read("second.transform.yaml")).toContain("name: second");
});
