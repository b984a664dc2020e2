import { basename, dirname, join, parse } from "node:path";
import type { FlowDocument } from "../../../shared/api/document.ts";
import type { Saved, StoredFlow, Version } from "../../../shared/api/workspace.ts";
import type { Flow, FlowKind } from "../../../shared/flow.ts";
import { emptyFlow, flowSuffix } from "../../../shared/flow.ts";
import { messageOf } from "../../base/errors.ts";
import { saveFile } from "../../connectors/files/write-whole.ts";
import { homeFolder } from "../../base/home.ts";
import { withCommentsOf } from "../../storage/repositories/comments.ts";
import { formatFlow, parseFlow } from "../../storage/repositories/flow-file.ts";
import { flowOfBytes, isKettleFile } from "../flows/load-flow.ts";
import { locate, readStored } from "../../storage/repositories/locate.ts";
import { ConflictError, save } from "../../storage/repositories/repository.ts";
import { tidyFlow } from "../../sdk/catalog.ts";
import { refuseInFlow } from "./refuse-passwords.ts";

export const versionOf = async (file: string): Promise<Version> =>
  (await readStored(file).catch(() => undefined))?.version ?? null;

export async function blankFlow(kind: FlowKind, name: string): Promise<Flow> {
  const steps = kind === "job" ? [{ name: "Start", type: "start", settings: {} }] : [];
  return { ...emptyFlow(kind, name), steps };
}

export async function readFlow(file: string): Promise<StoredFlow> {
  let version: Version = null;
  try {
    const stored = await readStored(file);
    if (!stored) return { version, error: `${file}: there is no such file` };
    version = stored.version;
    return { version, flow: await flowOfBytes(stored.bytes, file) };
  } catch (error) {
    return { version, error: messageOf(error) };
  }
}

export const flowToText = async (flow: Flow) => formatFlow(await tidyFlow(flow));

export async function flowFromText(text: string): Promise<Flow> {
  if (text.trimStart().startsWith("<"))
    return (await import("../../kettle/importer/import-flow.ts")).importCopied(text);
  if (!/^samovar:/m.test(text)) throw new Error("The clipboard holds no steps. Select some and copy them first");
  return parseFlow(text, "The clipboard's").flow;
}

export async function saveFlow({ file: given, flow }: FlowDocument, expected: Version): Promise<Saved> {
  const file = isKettleFile(given) ? join(dirname(given), parse(given).name + flowSuffix[flow.kind]) : given;
  const text = await flowToText(flow);
  // A file that would not open again must not replace one that does.
  parseFlow(text, basename(file));
  const stored = await readFlow(file);
  // The same flow leaves the file as it was written.
  if ("flow" in stored && (await flowToText(stored.flow)) === text) return { file, version: stored.version };
  await refuseInFlow(file, flow, "flow" in stored ? stored.flow : undefined);
  const { repository, path } = locate(file);
  const commented = withCommentsOf((await repository.read(path))?.bytes, text);
  try {
    return { file, version: await save(repository, path, commented, file === given ? expected : null) };
  } catch (error) {
    if (error instanceof ConflictError) return { conflict: file };
    throw error;
  }
}

/** The parts of a name that may start with directories. */
export function checkName(name: string): string[] {
  const parts = name.split(/[\\/]/).map((part) => part.trim());
  if (parts.some((part) => part === "" || part.startsWith(".") || /[<>:"|?*\0-\x1f]/.test(part))) {
    throw new Error(`A name cannot be empty, start with a dot, or hold any of < > : " | ? *`);
  }
  return parts;
}

export const flowFile = async (folder: string, name: string, kind: FlowKind) =>
  join(folder, ...checkName(name)) + flowSuffix[kind];

export async function removeFlow(file: string): Promise<string> {
  const { repository, path } = locate(file);
  const kept = join(homeFolder(), "bin", new Date().toISOString().replaceAll(":", "-"), basename(file));
  const stored = await repository.read(path);
  if (!stored) throw new Error(`${file}: there is no such file`);
  await saveFile(kept, stored.bytes);
  await repository.apply([{ path, content: null, expected: stored.version }]);
  return kept;
}
