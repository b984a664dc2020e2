import { dirname } from "node:path";
import type { SourceLine } from "../../../shared/rejects.ts";
import type { RowSource } from "../../../shared/run.ts";
import { messageOf } from "../../base/errors.ts";
import { byteOrderMark, loadEncoding } from "../../connectors/files/encoding.ts";
import type { Compression } from "../../connectors/files/input-file.ts";
import { openContents } from "../../connectors/files/input-file.ts";
import { describeFile } from "../../connectors/files/list-files.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import { reachSources } from "../../storage/history/source-files.ts";
import { runStore } from "../../storage/history/store.ts";
import { statFile } from "../../connectors/file-systems/file-systems.ts";

const SHOWN_BYTES = 20_000;
const LF = 10;
const CR = 13;

/** A file has lines that end in LF, after any CR, or failing that in CR alone. */
async function lineOf(chunks: AsyncIterable<Buffer>, position: number, encoding: string): Promise<string | undefined> {
  let decode: ((chunk: Buffer) => Buffer) | undefined;
  let ending: number | undefined;
  let line = 1;
  let found: Buffer | undefined;
  for await (const chunk of chunks) {
    decode ??= (await loadEncoding(byteOrderMark(chunk)?.name ?? encoding)).decoder();
    const bytes = decode(chunk);
    ending ??= !bytes.includes(LF) && bytes.includes(CR) ? CR : LF;
    let start = 0;
    for (let end; line < position && (end = bytes.indexOf(ending, start)) >= 0; line++) start = end + 1;
    if (line < position) continue;
    found = Buffer.concat([...(found ? [found] : []), bytes.subarray(start, start + SHOWN_BYTES)]);
    if (found.includes(ending) || found.length >= SHOWN_BYTES) break;
  }
  return found && new TextDecoder().decode(found.subarray(0, SHOWN_BYTES)).split(/[\r\n]/, 1)[0];
}

async function droppedLine(source: RowSource, position: number): Promise<SourceLine> {
  const { findDropped } = await import("../../connectors/formats/dropped/sender-workbook.ts");
  const file = await findDropped(source);
  for await (const { chunks } of file ? openContents(file) : [])
    return { text: await lineOf(chunks, position, source.dropped!.table!.encoding) };
  return { warning: "The file has been changed, moved or deleted." };
}

/** The line that a rejected row came from, unless its file has changed. */
export async function sourceLine(run: string, row: number): Promise<SourceLine> {
  const stored = await runStore.rejectedRows(run);
  const [number] = stored.row(row).batch.origins;
  const origin = stored.sources.find(number);
  if (origin?.file === undefined || origin.unit !== "line") return {};
  const { file, startedAt } = await runStore.read(run);
  try {
    const source = stored.sources.sourceOf(number)!;
    await reachSources(run, [source]);
    if (source.dropped) return await droppedLine(source, origin.position);
    if (!(await statFile(origin.file))) return { warning: "The file has been moved or deleted." };
    const listed = await describeFile(origin.file);
    if (!listed.regular) return { warning: `${origin.label} cannot be read a second time.` };
    const settings: { encoding?: string; compression?: Compression } =
      (await runStore.flowOf(run)).steps.find(({ name }) => name === origin.step)?.settings ?? {};
    const encoding = settings.encoding || (await findProject(dirname(file)))?.settings.encoding;
    if (listed.modified > startedAt + 1) return { warning: `${origin.label} has changed since the run.` };
    for await (const { label, chunks } of openContents(listed, settings.compression)) {
      if (origin.label.endsWith(label)) return { text: await lineOf(chunks, origin.position, encoding ?? "UTF-8") };
    }
    return {};
  } catch (error) {
    return { warning: `The line cannot be shown: ${messageOf(error)}` };
  }
}
