import { parse } from "yaml";
import { drawing, middle } from "./drawing.ts";
import { expect, test } from "./fixture.ts";

const FILE = "a.transform.yaml";

const files = {
  "in.csv": "id\n1\n2\n3\n",
  [FILE]: `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: in.csv }
  - { name: Small, type: filter, condition: id < 3 }
  - { name: Double, type: formula, formulas: [{ field: id, expression: id * 2 }] }
  - { name: Sort, type: sort, by: [{ field: id }] }
  - { name: Write, type: text-file-output, file: out.csv }
hops:
  - { from: Read, to: Small }
  - { from: Small, to: Write }
  - { from: Small, output: "false", to: Double }
  - { from: Double, to: Sort }
  - { from: Sort, to: Write }
layout:
  Read: [0, 0]
  Small: [224, 0]
  Double: [224, 160]
  Sort: [448, 160]
  Write: [672, 0]
`,
};

test("steps are grouped, moved, collapsed, disabled, extracted and put back", async ({ page, designer }) => {
  const draw = drawing(page, designer);
  await designer.open(files);
  const press = (keys) => page.keyboard.press(keys);
  const selected = page.locator(".react-flow__node.selected");
  const group = designer.step("Group Large");

  await designer.step("Read").click();
  await press("ControlOrMeta+a");
  await expect(selected).toHaveCount(5);
  await designer.step("Double").click();
  await expect(selected).toHaveCount(1);
  await designer.step("Sort").click({ modifiers: ["Shift"] });
  await press("ControlOrMeta+g");
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("Large");
  await press("Enter");

  await designer.step("Read").click();
  const title = await middle(group);
  await draw.drag(title, { x: title.x + 60, y: title.y + 30 });
  const { layout, groups } = await draw.saved(FILE);
  expect(groups).toEqual([{ name: "Large", steps: ["Double", "Sort"] }]);
  expect(layout.Double[0]).toBeGreaterThan(224);
  expect([layout.Read, layout.Sort]).toEqual([
    [0, 0],
    [layout.Double[0] + 224, layout.Double[1]],
  ]);

  await page.getByRole("button", { name: "Collapse Large" }).click();
  await expect(designer.step("Sort")).toBeHidden();
  await draw.expectHops("Read to Small", "Small to Write", "Small to Double", "Sort to Write");
  await draw.contextMenu(group, "Disable");
  await expect(
    designer.step("Write").getByRole("img", { name: /the group "Large" is disabled, and this step replaces the file/ }),
  ).toBeVisible();
  await press("ControlOrMeta+z");
  await expect(group).not.toContainText("disabled");

  await draw.contextMenu(group, "Extract to a sub-transformation…");
  await page.getByRole("button", { name: "Extract", exact: true }).click();
  await draw.expectHops("Read to Small", "Small to Write", "Small to Large", "Large to Write");
  expect(parse(designer.read("Large.transform.yaml")).steps.map(({ name }) => name)).toEqual([
    "From Small",
    "Double",
    "Sort",
    "To Write",
  ]);
  await draw.run();
  expect(designer.read("out.csv")).toBe("id\n1\n2\n6\n");

  await draw.contextMenu(designer.step("Large"), "Put the sub-transformation's steps here");
  await draw.expectHops("Read to Small", "Small to Write", "Small to Double", "Double to Sort", "Sort to Write");
  await press("ControlOrMeta+z");
  await expect(designer.step("Large")).toBeVisible();
  await press("ControlOrMeta+z");
  await expect(group).toBeVisible();
});
