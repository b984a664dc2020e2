import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { isTrusted, trust } from "./trust.ts";

function folders() {
  const root = scratch({ "etl/other/samovar.yaml": "samovar: 1\n" });
  vi.stubEnv("SAMOVAR_HOME", join(root, "home"));
  vi.stubEnv("HOME", root).stubEnv("USERPROFILE", root);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { root, trusted: (...paths) => paths.filter((path) => isTrusted(join(root, path))) };
}

test("trust covers the open folder and its subfolders, but no project in it and nothing beside it", () => {
  const { root, trusted } = folders();
  trust(join(root, "etl/sales/a.ktr"), join(root, "etl"));
  const covered = ["etl/a.ktr", "etl/sales/deep/a.ktr", "etl/stock/a.ktr"];
  expect(trusted(...covered, "a.ktr", "etl-2/a.ktr", "etl/other/a.ktr", "etl/other/deep/a.ktr")).toEqual(covered);
});

test("trust in Downloads, or as version 0.1 stored it, reaches no subfolder", () => {
  const { root, trusted } = folders();
  writeFiles(root, { "home/trusted-folders.jsonl": `${JSON.stringify(join(root, "etl"))}\n` });
  trust(join(root, "Downloads/a.ktr"), join(root, "Downloads"));
  trust(join(root, "Downloads/mine/a.ktr"), join(root, "Downloads"));
  const covered = ["etl/a.ktr", "Downloads/b.ktr", "Downloads/mine/deep/a.ktr"];
  expect(trusted(...covered, "etl/sales/a.ktr", "Downloads/theirs/a.ktr")).toEqual(covered);
});
