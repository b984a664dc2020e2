import { dirname, join } from "node:path";
import type { Version } from "../../../shared/api/workspace.ts";
import type { Flow } from "../../../shared/flow.ts";
import { isNativeFlow } from "../../../shared/flow-files.ts";
import { messageOf } from "../../base/errors.ts";
import { remembering } from "../../base/remember.ts";
import { loadPlugins } from "../plugins/load.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { listFlows } from "../../storage/repositories/find-flow.ts";
import { flowOfBytes } from "./load-flow.ts";
import type { Project } from "../../storage/repositories/project-file.ts";
import { findProject, projectFolderOf } from "../../storage/repositories/project-file.ts";
import type { Repository } from "../../storage/repositories/repository.ts";

export interface ReadFlow {
  path: string;
  bytes: Buffer;
  version: Version;
  /** The project that it belongs to, which in a folder may be one further in or further out. */
  projectRoot?: string;
  /** Missing if it cannot be opened, and then `error` says why. */
  loaded?: LoadedFlow;
  error?: string;
}

/** The latest state of each file that was read, so that a search as you type parses nothing twice. */
const parsed = new Map<string, { version: Version; flow: Flow }>();

async function flowOf(file: string, bytes: Buffer, version: Version): Promise<Flow> {
  const known = parsed.get(file);
  if (known?.version === version) return known.flow;
  const flow = await flowOfBytes(bytes, file);
  // What a Kettle file means also depends on the files around it.
  if (isNativeFlow(file)) parsed.set(file, { version, flow });
  return flow;
}

/** A plugin's steps tell which of their settings are references. */
async function withPlugins(directory: string): Promise<Project | undefined> {
  const project = await findProject(directory);
  await loadPlugins(project);
  return project;
}

/** Every flow of a repository, one at a time. */
export async function* readAll(repository: Repository): AsyncGenerator<ReadFlow> {
  const projects = new Map<string | undefined, Promise<Project | undefined>>();
  const roots = remembering<string | undefined>(100);
  for (const { path } of await listFlows(repository)) {
    const stored = await repository.read(path);
    if (!stored) continue;
    const file = join(repository.root, path);
    const projectRoot = roots(dirname(file), () => projectFolderOf(dirname(file)));
    if (!projects.has(projectRoot)) projects.set(projectRoot, withPlugins(dirname(file)));
    const read: ReadFlow = { ...stored, path, projectRoot };
    try {
      const project = await projects.get(projectRoot);
      read.loaded = { file, project, flow: await flowOf(file, stored.bytes, stored.version) };
    } catch (error) {
      read.error = messageOf(error);
    }
    yield read;
  }
}
