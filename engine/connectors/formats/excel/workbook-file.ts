import { existsSync, renameSync } from "node:fs";
import { sameName } from "../../../../shared/names.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { statOf } from "../../../base/system/paths.ts";
import { explainWriting } from "../../files/file-sink.ts";
import { createOutputFile, OutputFile } from "../../files/output-file.ts";
import type { SheetContent } from "./sheet-content.ts";
import { writeXls } from "./write-xls.ts";
import { writeXlsx } from "./write-xlsx.ts";

export const isXls = (path: string) => /\.xls$/i.test(path);

/** A workbook that the steps of a run take turns to put their sheets in. */
interface Shared {
  turn: Promise<unknown>;
  sheets: string[];
  file?: OutputFile;
  draft?: string;
}

export interface WorkbookOptions {
  /** Whether the workbook that is there is kept. */
  keep: boolean;
  /** The path of a workbook to start from otherwise. */
  template?: string;
}

/** Writes a sheet, into the draft that the run will commit. */
export async function saveSheet(
  path: string,
  content: SheetContent,
  { keep, template }: WorkbookOptions,
  run: StepRun,
) {
  const shared = await run.shared(`workbook ${path}`, (): Shared => ({ turn: Promise.resolve(), sheets: [] }));
  const isPending = () => shared.draft !== undefined && existsSync(shared.draft);

  async function save(): Promise<void> {
    if (!content.append && shared.sheets.some((name) => sameName(name, content.name)))
      throw new Error(`its sheet ${content.name} would be written twice in this run, and the first rows lost`);
    shared.sheets.push(content.name);
    const there = (keep || shared.file) && statOf(path)?.size;
    const base = isPending() ? shared.draft : there ? path : template;
    const file = shared.file ? new OutputFile(path) : await createOutputFile(run, path);
    try {
      await file.writeAll((isXls(path) ? writeXls : writeXlsx)(content, base));
    } catch (error) {
      file.rollback();
      throw error;
    }
    const isFirst = shared.file === undefined;
    if (isPending()) renameSync(file.draft, shared.draft!);
    else Object.assign(shared, { file, draft: file.draft });
    if (!isFirst) run.output(shared.file!);
  }

  const saved = shared.turn.then(save);
  shared.turn = saved.catch(() => {});
  await saved.catch((error: unknown) => explainWriting(path, error));
}
