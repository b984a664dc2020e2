// `npm run test:electron`. It needs Electron's program and a display, so `npm test` leaves it out.
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { test as base, _electron as electron, expect } from "@playwright/test";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Playwright cannot press the system's menus and dialogs, so the menu's items are called and the dialogs are stood in for. */
function systemOf(application) {
  const isEnabled = (id) =>
    application.evaluate(({ Menu }, id) => Menu.getApplicationMenu().getMenuItemById(id)?.enabled, id);
  return {
    isEnabled,
    async choose(id) {
      await expect.poll(() => isEnabled(id)).toBe(true);
      await application.evaluate(({ Menu }, id) => void Menu.getApplicationMenu().getMenuItemById(id).click(), id);
    },
    /** The next dialogs give this path or, without one, are cancelled. */
    answerDialogs: (path) =>
      application.evaluate(({ dialog }, path) => {
        globalThis.shownDialogs = [];
        const answering = (kind, answer) => async (_window, options) => {
          globalThis.shownDialogs.push({ kind, ...options });
          return { canceled: !path, ...answer };
        };
        dialog.showOpenDialog = answering("open", { filePaths: path ? [path] : [] });
        dialog.showSaveDialog = answering("save", { filePath: path ?? "" });
      }, path),
    shownDialogs: () => application.evaluate(() => globalThis.shownDialogs),
    closeWindow: () =>
      application.evaluate(({ BrowserWindow }) => void setTimeout(() => BrowserWindow.getAllWindows()[0].close())),
  };
}

const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async desktop({}, provide) {
    const home = realpathSync(mkdtempSync(join(tmpdir(), "samovar-electron-")));
    const application = await electron.launch({ args: [root], env: { ...process.env, SAMOVAR_HOME: home } });
    const program = application.process();
    const faults = [];
    try {
      const page = await application.firstWindow();
      page.on("pageerror", (error) => faults.push(error.stack));
      const example = (name) => join(home, "example", name);
      await provide({ application, program, page, example, system: systemOf(application) });
    } finally {
      program.kill("SIGKILL");
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    }
    expect(faults).toEqual([]);
  },
});

const finished = (page) => page.getByRole("status").filter({ hasText: "Finished" });

test("the desktop application runs the example, keeps the page in its sandbox, opens files and closes", async ({
  desktop,
}) => {
  const { application, program, page, example, system } = desktop;
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(finished(page)).toBeVisible();
  expect(existsSync(example("warehouse.sqlite"))).toBe(true);

  expect(await page.evaluate(() => [typeof require, typeof process])).toEqual(["undefined", "undefined"]);
  expect(await page.evaluate(() => window.open("about:blank") === null)).toBe(true);

  const other = example("mend-bad-rows.transform.yaml");
  await application.evaluate(({ app }, path) => app.emit("second-instance", {}, [], "", { path }), other);
  await expect(page).toHaveTitle(/^mend-bad-rows/);

  const ended = once(program, "exit");
  await system.closeWindow();
  expect(await ended).toEqual([0, null]);
});

test("the menus follow the window and see what is being typed, and closing asks about edits", async ({ desktop }) => {
  const { application, program, page, example, system } = desktop;
  await expect.poll(() => system.isEnabled("run.start")).toBe(true);
  const menus = await application.evaluate(({ Menu }) => Menu.getApplicationMenu().items.map(({ label }) => label));
  expect(menus).toEqual(expect.arrayContaining(["File", "Edit", "View", "Flow", "Run", "Help"]));
  expect([await system.isEnabled("run.stop"), await system.isEnabled("edit.delete")]).toEqual([false, false]);

  const cards = page.locator(".react-flow__node-step");
  await cards.first().click();
  await page.getByRole("textbox", { name: "Step name" }).fill("Typed only");
  await system.choose("file.save");
  await expect.poll(() => readFileSync(example("load-orders.transform.yaml"), "utf8")).toContain("name: Typed only");

  const count = await cards.count();
  await cards.first().click();
  await system.choose("edit.delete");
  await expect(cards).toHaveCount(count - 1);
  await system.choose("edit.undo");
  await expect(cards).toHaveCount(count);
  await system.choose("edit.redo");
  await expect(cards).toHaveCount(count - 1);

  const question = page.getByRole("dialog", { name: /^Save the changes/ });
  await system.closeWindow();
  await question.getByRole("button", { name: "Cancel" }).click();
  await expect(question).toBeHidden();
  const ended = once(program, "exit");
  await system.closeWindow();
  // The window may be gone before the click is answered.
  await question
    .getByRole("button", { name: "Don't save" })
    .click()
    .catch(() => {});
  expect(await ended).toEqual([0, null]);
});

test("the system's dialogs open a flow, choose a folder, and ask before a file is replaced", async ({ desktop }) => {
  const { page, example, system } = desktop;
  await system.choose("run.start");
  await expect(finished(page)).toBeVisible();
  await system.answerDialogs(example("report.html"));
  await system.choose("run.report");
  await expect.poll(() => existsSync(example("report.html"))).toBe(true);
  expect(await system.shownDialogs()).toMatchObject([
    {
      kind: "save",
      defaultPath: example("load-orders-report.html"),
      properties: expect.arrayContaining(["showOverwriteConfirmation"]),
    },
  ]);

  await system.answerDialogs(undefined);
  await system.choose("file.open-project");
  await expect
    .poll(system.shownDialogs)
    .toMatchObject([{ kind: "open", properties: ["openDirectory", "createDirectory"] }]);
  await expect(page).toHaveTitle(/^load-orders/);

  await system.answerDialogs(example("nightly.job.yaml"));
  await system.choose("file.open");
  await expect(page).toHaveTitle(/^nightly/);
  const [{ properties, filters }] = await system.shownDialogs();
  expect(properties).toEqual(["openFile"]);
  expect(filters[0].extensions).toEqual(expect.arrayContaining(["yaml", "ktr"]));
});
