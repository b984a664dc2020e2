import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect, test } from "./fixture.ts";

test.skip(process.platform === "win32", "The stand-in for Electron is a script");

/** Runs what `npm start` does, with a script in the place of Electron's program. */
function start(designer, script) {
  designer.write({ electron: `#!${process.execPath}\n${script}` });
  chmodSync(designer.path("electron"), 0o755);
  const env = {
    ...process.env,
    SAMOVAR_HOME: designer.home,
    ELECTRON_OVERRIDE_DIST_PATH: designer.folder,
    DISPLAY: ":0",
  };
  const child = spawn(
    process.execPath,
    [fileURLToPath(new URL("../scripts/start.mjs", import.meta.url)), "--no-open"],
    { env },
  );
  return { child, complaints: text(child.stderr) };
}

test("npm start opens Electron, and where that fails says so in a line and serves a browser", async ({
  page,
  designer,
}) => {
  const good = start(designer, 'console.log("Samovar is open.")');
  expect(await Promise.all([text(good.child.stdout), once(good.child, "exit")])).toEqual(["", [0, null]]);

  const { child, complaints } = start(designer, 'console.error("libgtk is missing"); process.exit(127)');
  try {
    const response = await page.goto((await once(createInterface(child.stdout), "line"))[0]);
    expect(response.headers()["content-security-policy"]).toContain("default-src 'none'; script-src 'self';");
    await expect(designer.step("Read orders")).toBeVisible();
  } finally {
    // A page that outlived its server would report a lost connection.
    await page.goto("about:blank").finally(() => child.kill());
  }
  expect(await complaints).toMatch(
    /^Electron cannot start here \(libgtk is missing\), so the designer is served to your browser\.$/m,
  );
});
