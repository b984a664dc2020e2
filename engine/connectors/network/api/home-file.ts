import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { homeFolder } from "../../../base/home.ts";
import { withLocks } from "../../file-systems/file-systems.ts";

/** Works on a small file that the runs of this machine share, while no other thread or process does. */
export function withHomeFile<Result>(
  name: string,
  signal: AbortSignal,
  work: (content: Buffer | undefined, path: string) => Result | Promise<Result>,
): Promise<Result> {
  const folder = join(homeFolder(), "apis");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const path = join(folder, name);
  return withLocks([`${path}.turn`], async () => work(existsSync(path) ? readFileSync(path) : undefined, path), {
    signal,
  });
}
