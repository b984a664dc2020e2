import { readdirSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { statOf } from "../../base/system/paths.ts";
import { javaClass } from "./java-class.ts";
import { JavaString } from "./java-strings.ts";

/** Java's File, as far as it names and describes files. `resolved` gives the whole path for one in a script. */
export function fileClass(resolved: (path: string) => string) {
  function file(first: unknown = "", second?: string | JavaString): object {
    const given = second === undefined ? String(first) : join(String(first), String(second));
    const path = given.replace(/\/{2,}/g, "/").replace(/(?<=.)\/$/, "");
    const stat = () => statOf(resolved(path));
    const parent = basename(path) === path || dirname(path) === path ? null : dirname(path);
    const names = () => (stat()?.isDirectory() ? readdirSync(resolved(path)) : null);
    return {
      getName: () => new JavaString(basename(path)),
      getPath: () => new JavaString(path),
      getParent: () => parent && new JavaString(parent),
      getParentFile: () => parent && file(parent),
      getAbsolutePath: () => new JavaString(resolved(path)),
      exists: () => stat() !== undefined,
      isFile: () => stat()?.isFile() ?? false,
      isDirectory: () => stat()?.isDirectory() ?? false,
      length: () => stat()?.size ?? 0,
      lastModified: () => Math.floor(stat()?.mtimeMs ?? 0),
      list: () => names()?.map((name) => new JavaString(name)) ?? null,
      listFiles: () => names()?.map((name) => file(path, name)) ?? null,
      toString: () => path,
    };
  }
  return javaClass(file, { separator: sep });
}
