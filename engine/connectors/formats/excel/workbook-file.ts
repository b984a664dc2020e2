import { basename } from "node:path";
import { sameName } from "../../../../shared/names.ts";
import type { FileInfo, Location } from "../../../sdk/file-system.ts";
import type { Output } from "../../../sdk/outputs.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { fileKey, statFile, withLocks } from "../../file-systems/file-systems.ts";
import { explainWriting } from "../../files/file-sink.ts";
import { OutputFile, startOutputFile, waitingFor } from "../../files/output-file.ts";
import type { SheetContent } from "./sheet-content.ts";
import { underHeadings } from "./under-headings.ts";
import { writeXls } from "./write-xls.ts";
import { writeXlsx } from "./write-xlsx.ts";

export const isXls = (path: string) => /\.xls$/i.test(path);

export interface WorkbookOptions {
  /** Whether the workbook that is there is kept. */
  keep: boolean;
  /** A workbook to start from otherwise. */
  template?: FileInfo;
  /** What becomes of the template's own sheet of that name. */
  templateRows?: "below" | "over" | "replace";
  /** Rows that are added to a sheet go under these headings of it. */
  byHeadings?: string[];
}

interface Sheet extends WorkbookOptions {
  content: SheetContent;
}

/**
 * A workbook that the steps of a run take turns to put their sheets in. Each sheet goes into the draft at once, so a
 * fault shows before anything is committed. If another run has changed the file by the commit, the draft is made again.
 */
class WorkbookFile implements Output {
  readonly kind = "file";
  appends = false;
  readonly name: Location;
  readonly #run: StepRun;
  readonly #sheetNames: string[] = [];
  #turn: Promise<unknown> = Promise.resolve();
  #wasCommitted = false;
  /** The sheets that are not committed yet, and the version of the file that they were added to. */
  #pending: { file: OutputFile; sheets: Sheet[]; baseVersion?: string } | undefined;

  constructor(path: Location, run: StepRun) {
    this.name = path;
    this.#run = run;
  }

  get path(): Location {
    return this.name;
  }

  add(sheet: Sheet): Promise<void> {
    const { name, append } = sheet.content;
    this.appends ||= append && sheet.keep;
    return this.#inTurn(async () => {
      if (!append && this.#sheetNames.some((each) => sameName(each, name)))
        throw new Error(`its sheet ${name} would be written twice in this run, and the first rows lost`);
      this.#sheetNames.push(name);
      if (!this.#pending) return this.#start({ ...sheet, keep: sheet.keep || this.#wasCommitted });
      this.#pending.sheets.push(sheet);
      await this.#addToDraft(sheet);
    });
  }

  commit(modified?: number): Promise<void> {
    return this.#inTurn(async () => {
      await this.#pending?.file.commit(modified);
      this.#pending = undefined;
      this.#wasCommitted = true;
    });
  }

  rollback(): Promise<void> {
    return this.#inTurn(async () => this.#pending?.file.rollback());
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  async #start(sheet: Sheet): Promise<void> {
    const waiting = waitingFor(this.name, this.#run);
    const options = { ...waiting, beforePublishing: (current?: FileInfo) => this.#catchUp(current) };
    const file = await (this.#wasCommitted
      ? OutputFile.start(this.name, options)
      : startOutputFile(this.#run, this.name, options));
    this.#pending = { file, sheets: [sheet] };
    if (!sheet.keep) return this.#build(undefined);
    await withLocks([this.name], async () => this.#build(await statFile(this.name)), waiting);
  }

  async #catchUp(current: FileInfo | undefined): Promise<void> {
    const { sheets, baseVersion } = this.#pending!;
    if (sheets[0].keep && current?.version !== baseVersion) await this.#build(current);
  }

  /** Makes the draft of all pending sheets, on the workbook that is kept or else on the template. */
  async #build(current: FileInfo | undefined): Promise<void> {
    const pending = this.#pending!;
    const [first, ...others] = pending.sheets;
    pending.baseVersion = current?.version;
    const base = current?.size ? current : first.template;
    await pending.file.rewrite(() => this.#write(first, base, !current?.size));
    for (const sheet of others) await this.#addToDraft(sheet);
  }

  #addToDraft(sheet: Sheet): Promise<void> {
    const { file, baseVersion } = this.#pending!;
    return file.rewrite((written) => this.#write(sheet, written, baseVersion === undefined));
  }

  async #write(
    { content, template, templateRows = "below", keep, byHeadings }: Sheet,
    base: FileInfo | undefined,
    isNew: boolean,
  ): Promise<void> {
    const isOnTemplate = template !== undefined && (isNew || !keep);
    const append = isOnTemplate ? templateRows !== "replace" : content.append;
    const overwrite = isOnTemplate ? templateRows === "over" : content.overwrite;
    const write = isXls(this.name) ? writeXls : writeXlsx;
    // A template's headings are often worded for its readers, and not as the fields are named.
    const required = content.headings !== undefined && !template;
    const label = basename(this.name);
    // Rows of no named sheet must not go to one that another step of this run writes.
    const isNamed = content.isNamed || this.#sheetNames.some((name) => name !== content.name);
    const placed =
      append && !overwrite && base && byHeadings
        ? await underHeadings({ ...content, isNamed }, byHeadings, { ...base, label }, required, this.#run.log)
        : content;
    await this.#pending!.file.writeAll(write({ ...placed, append, overwrite }, base));
  }
}

/** Writes a sheet, into the draft that the run will commit. */
export async function saveSheet(path: Location, content: SheetContent, options: WorkbookOptions, run: StepRun) {
  const workbook = await run.shared(`workbook ${await fileKey(path)}`, () => new WorkbookFile(path, run));
  const added = workbook.add({ content, ...options });
  run.output(workbook);
  await added.catch((error: unknown) => explainWriting(path, error));
  return workbook;
}
