import { basename, dirname, join, parse } from "node:path";
import type { FlowDocument } from "../../../shared/api/document.ts";
import type { Saved, StoredFlow, Version } from "../../../shared/api/workspace.ts";
import type { Flow, FlowKind } from "../../../shared/flow.ts";
import { emptyFlow, flowSuffix } from "../../../shared/flow.ts";
import { messageOf } from "../../base/errors.ts";
import { saveFile } from "../../connectors/files/write-whole.ts";
import { homeFolder } from "../../base/home.ts";
import { textToSave } from "../../storage/repositories/patching/patch.ts";
import { formatFlow, parseFlow } from "../../storage/repositories/flow-file.ts";
import { flowOfBytes, isKettleFile } from "../flows/load-flow.ts";
import { locate, readStored } from "../../storage/repositories/locate.ts";
import { ConflictError, save } from "../../storage/repositories/repository.ts";
import { tidyFlow } from "../../sdk/catalog.ts";
import { refuseInFlow } from "./refuse-passwords.ts";
import { flowKindOf } from "../../../shared/flow-files.ts";
import { renamePatiently } from "../../base/system/rename.ts";
import { forgetFlow, identifyFlow, placeFlow, refreshFlow } from "../../storage/identity/flow-identity.ts";
import { isFile } from "../../storage/repositories/open-repository.ts";
import { readTests, testFileOf } from "../../storage/step-tests/test-file.ts";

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

async function writeFlow({ file: given, flow }: FlowDocument, expected: Version): Promise<Saved> {
  const file = isKettleFile(given) ? join(dirname(given), parse(given).name + flowSuffix[flow.kind]) : given;
  const text = await flowToText(flow);
  // A file that would not open again must not replace one that does.
  parseFlow(text, basename(file));
  const stored = await readFlow(file);
  // The same flow leaves the file as it was written.
  if ("flow" in stored && (await flowToText(stored.flow)) === text) return { file, version: stored.version };
  await refuseInFlow(file, flow, "flow" in stored ? stored.flow : undefined);
  const { repository, path } = locate(file);
  const normalise = (written: string) => flowToText(parseFlow(written, basename(file)).flow);
  const edited = await textToSave((await repository.read(path))?.bytes, text, normalise);
  try {
    return { file, version: await save(repository, path, edited, file === given ? expected : null) };
  } catch (error) {
    if (error instanceof ConflictError) return { conflict: file };
    throw error;
  }
}

/** A flow that had no file brings all that it has gathered. A copy of one that has starts with nothing. */
export async function saveFlow(document: FlowDocument, expected: Version, from = document.file): Promise<Saved> {
  const saved = await writeFlow(document, expected);
  if (!("conflict" in saved) && expected !== null) refreshFlow(saved.file);
  if ("conflict" in saved || expected !== null || from === document.file) return saved;
  if ((await versionOf(from)) !== null) {
    forgetFlow(saved.file);
    return saved;
  }
  placeFlow(identifyFlow(from), saved.file);
  const [tests, movedTests] = [from, saved.file].map(testFileOf);
  if (document.flow.kind === "transformation" && isFile(tests) && !isFile(movedTests))
    renamePatiently(tests, movedTests);
  return saved;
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

const newBinFolder = () => join(homeFolder(), "bin", new Date().toISOString().replaceAll(":", "-"));

async function moveToBin(file: string, folder: string): Promise<string> {
  const { repository, path } = locate(file);
  const kept = join(folder, basename(file));
  const stored = await repository.read(path);
  if (!stored) throw new Error(`${file}: there is no such file`);
  await saveFile(kept, stored.bytes);
  await repository.apply([{ path, content: null, expected: stored.version }]);
  return kept;
}

/** Whether these are the tests of the flow at `file`, and of no flow that is there. */
function areLeftBehind(tests: string, file: string): boolean {
  try {
    const { flowFile: tested } = readTests(tests);
    return flowKindOf(file) === "transformation" && testFileOf(tested) === tests && !isFile(tested);
  } catch {
    return false;
  }
}

/** Leaves nothing of the flow that was at a file for the next one there. */
export async function clearPlace(file: string, bin = newBinFolder()): Promise<void> {
  if ((await versionOf(file)) !== null) throw new Error(`${file} already exists`);
  forgetFlow(file);
  if (areLeftBehind(testFileOf(file), file)) await moveToBin(testFileOf(file), bin);
}

export async function removeFlow(file: string): Promise<string> {
  const bin = newBinFolder();
  const kept = await moveToBin(file, bin);
  await clearPlace(file, bin);
  return kept;
}
