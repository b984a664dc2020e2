import { basename, dirname, resolve } from "node:path";
import { remembering } from "../../base/remember.ts";
import type { ParsedFlow } from "../../storage/repositories/flow-file.ts";
import type { FlowDocument } from "../../../shared/api/document.ts";
import type { Flow } from "../../../shared/flow.ts";
import { keptPasswords } from "./kept-passwords.ts";
import { loadPlugins } from "../plugins/load.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { placeOnDisk } from "../../sdk/environment/flow-paths.ts";
import { locate, readFlowBytes } from "../../storage/repositories/locate.ts";
import type { Project } from "../../storage/repositories/project-file.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import { originalDigest } from "../../storage/repositories/saved-form.ts";
import type { OpenedFlow } from "../../runtime/planning/flow-source.ts";

export const isKettleFile = (file: string) => /\.(ktr|kjb|hpl|hwf|xml)$/i.test(file);

/** Kettle lets a flow that another one runs have any ending. */
const holdsKettle = (bytes: Buffer, file: string) =>
  isKettleFile(file) || (!/\.ya?ml$/i.test(file) && /^\s*</.test(bytes.toString("utf8", 0, 100)));

async function withVariables(given: LoadedFlow): Promise<LoadedFlow> {
  let loaded = given;
  if (given.flow.imported) {
    const { keptVariables } = await import("../../kettle/importer/kept-variables.ts");
    loaded = { ...given, variables: await keptVariables(given) };
  }
  const kept = await keptPasswords(loaded);
  return Object.keys(kept).length > 0 ? { ...loaded, variables: { ...loaded.variables, ...kept } } : loaded;
}

/** A flow that is run for each row is read each time, as it may have changed, but parsed once. */
const parsedFlows = remembering<ParsedFlow>(20);
const LONGEST_KEPT = 2 ** 16;

async function parseBytes(bytes: Buffer, file: string, project?: Project, remember = true): Promise<OpenedFlow> {
  await loadPlugins(project);
  if (holdsKettle(bytes, file)) {
    const { importFlow } = await import("../../kettle/importer/import-flow.ts");
    const imported = await importFlow(bytes, placeOnDisk({ file, project }));
    imported.flow.imported!.digest = originalDigest(bytes);
    return { file, project, ...imported };
  }
  const { parseFlow } = await import("../../storage/repositories/flow-file.ts");
  const text = new TextDecoder().decode(bytes);
  const parse = () => parseFlow(text, basename(file));
  if (!remember || text.length > LONGEST_KEPT) return { file, project, ...parse() };
  const { flow, lineOf } = parsedFlows(`${file}\0${text}`, parse);
  return { file, project, flow: structuredClone(flow), lineOf };
}

/** The flow in some bytes that are, or once were, at `file`. */
export async function flowOfBytes(bytes: Buffer, file: string): Promise<Flow> {
  const { repository } = locate(file);
  const project = { folder: repository.folder, repository: repository.root, settings: {} };
  return (await parseBytes(bytes, file, project, false)).flow;
}

/** Opens a Samovar, Kettle or Hop file with its project, in a folder or a SQLite repository. It runs none of it, and connects nowhere. */
export async function loadFlow(path: string): Promise<OpenedFlow> {
  const file = resolve(path);
  const bytes = await readFlowBytes(file);
  const opened = await parseBytes(bytes, file, await findProject(dirname(file)));
  const isConverted = opened.flow.imported && !holdsKettle(bytes, file);
  if (isConverted && opened.flow.steps.some(({ type }) => type === "placeholder")) {
    const { withFormerPlaceholders } = await import("../../kettle/importer/former-placeholders.ts");
    opened.flow = await withFormerPlaceholders(opened);
  }
  return { ...opened, ...(await withVariables(opened)) };
}

/** A flow from the window, with its project and, if it came from a Kettle file, that file's variables. */
export async function loadDocument({ file, flow }: FlowDocument): Promise<LoadedFlow> {
  const project = await findProject(dirname(file));
  await loadPlugins(project);
  return withVariables({ file, flow, project });
}
