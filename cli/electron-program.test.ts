import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../engine/testing/scratch.ts";
import { download, downloadEnvironment, programIn } from "./electron-program.ts";

test.for([
  ["darwin", "", "Electron.app/Contents/MacOS/Electron"],
  ["darwin", "Electron.app", "Electron.app/Contents/MacOS/Electron"],
  ["win32", "", "electron.exe"],
  ["linux", "", "electron"],
  ["linux", "own", "own"],
])("on %s, the program of the copy '%s' is %s", ([platform, copy, program]) => {
  const folder = scratch({ own: "" });
  expect(programIn(join(folder, copy), platform)).toBe(join(folder, program));
});

test("the download goes through the system's proxy or npm's", () => {
  const proxy = "http://127.0.0.1:3128";
  for (const name of ["HTTPS_PROXY", "http_proxy", "npm_config_https_proxy"])
    expect(downloadEnvironment({ [name]: proxy })).toMatchObject({ ELECTRON_GET_USE_PROXY: "1", https_proxy: proxy });
  expect(downloadEnvironment({})).not.toHaveProperty("ELECTRON_GET_USE_PROXY");
});

test("the download says that it has started, and why it failed", async () => {
  const installer = join(
    scratch({ "install.js": "console.error(new TypeError('fetch failed').stack); process.exit(1)" }),
    "install.js",
  );
  const said = [];
  await expect(download(installer, (line) => said.push(line))).rejects.toThrow(
    /^it could not be downloaded: fetch failed$/,
  );
  expect(said).toEqual([expect.stringContaining("Downloading Electron")]);
});
