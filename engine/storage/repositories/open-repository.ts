import { existsSync, statSync } from "node:fs";
import { extname, resolve } from "node:path";
import { repositoryExtensions } from "../../../shared/api/repositories.ts";
import { folderRepository } from "./folder-repository.ts";
import type { Repository } from "./repository.ts";
import { sqliteRepository } from "./sqlite-repository.ts";

export const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

export const isNamedAsRepository = (path: string) =>
  repositoryExtensions.includes(extname(path).slice(1).toLowerCase());

/** A folder or a SQLite file. One that does not exist is empty, and is made by its first save. Nothing needs closing. */
export function openRepository(path: string): Repository {
  const root = resolve(path);
  return (existsSync(root) ? isFile(root) : isNamedAsRepository(root))
    ? sqliteRepository(root)
    : folderRepository(root);
}

export function existingRepository(path: string): Repository {
  if (!existsSync(path)) throw new Error(`There is no repository at ${resolve(path)}`);
  return openRepository(path);
}

/** Whether a path is that of a folder or a SQLite repository, and not of one flow. */
export const holdsFlows = (path: string) => (isFile(path) ? isNamedAsRepository(path) : existsSync(path));
