import { messageOf } from "../../../base/errors.ts";
import { FileChanged } from "../../../sdk/file-system.ts";
import { readBytes } from "../../file-systems/file-systems.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { openZip } from "../../files/zip.ts";
import type { Workbook } from "./cell-values.ts";
import { openOds } from "./read-ods.ts";
import { openXls } from "./read-xls.ts";
import { openXlsx } from "./read-xlsx.ts";

const isZip = (start: Buffer) => start.toString("latin1", 0, 2) === "PK";

async function openByContent(file: ListedFile): Promise<Workbook> {
  const start = await readBytes(file, 0, 4096);
  if (!isZip(start)) {
    if (/^(d0cf11e0|090[0248])/.test(start.toString("hex", 0, 4))) return openXls(file);
    if (/^[^\w<]*(?=<).*<(html|table|workbook)/is.test(start.toString())) return openXls(file, true);
    throw new Error(
      file.size === 0 ? "it is empty" : "it is no xlsx, xls or ods file. If it is text, use Text file input",
    );
  }
  const zip = await openZip(file);
  const close = () => zip.close();
  const entry = (wanted: string) => zip.entries.find(({ name }) => name === wanted);
  try {
    if (entry("content.xml")) return await openOds(entry("content.xml")!, close);
    if (!entry("xl/workbook.bin")) return await openXlsx(zip.entries, close);
    return { ...(await openXls(file)), close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Opens a spreadsheet by what it holds, whatever its name ends in. */
export async function openWorkbook(file: ListedFile): Promise<Workbook> {
  function explain(error: unknown): never {
    if (error instanceof FileChanged) throw error;
    const cause = messageOf(error).replace(/^Cannot read .* as zip: /, "");
    const plainly = /password|encrypt/i.test(cause) ? "it is protected by a password" : cause;
    throw new Error(`${file.label} cannot be read as a workbook: ${plainly}`, { cause: error });
  }
  const book = await openByContent(file).catch(explain);
  return {
    ...book,
    merges: (sheet) => book.merges(sheet).catch(explain),
    async *rows(sheet) {
      try {
        yield* book.rows(sheet);
      } catch (error) {
        explain(error);
      }
    },
  };
}
