import { hash } from "node:crypto";
import { isAddress } from "../../../../shared/addresses.ts";
import type { Field } from "../../../../shared/fields.ts";
import { messageOf } from "../../../base/errors.ts";
import { converter } from "../../../data/convert.ts";
import type { Reject } from "../../../data/value.ts";
import type { OpenFile } from "../../../sdk/file-system.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import { openFile, withOpenFile } from "../../file-systems/file-systems.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { describeFile } from "../../files/list-files.ts";
import type { Session } from "../duckdb/session.ts";
import { openSession } from "../duckdb/session.ts";
import { piecesOfFiles } from "../records/file-pieces.ts";
import type { OwnField } from "../records/own-fields.ts";
import type { FilePieces, FileReader, TypedRows } from "../records/reader.ts";
import { openParquet } from "./parquet-file.ts";
import type { Span } from "./plain-file.ts";

type Rows = Pick<TypedRows, "batch" | "progress"> & Required<Pick<TypedRows, "failures">>;
type Described = { names: { name: string }[]; fields(): Promise<OwnField[]> };

/** The fields that a step gives, and where they are in a file. With `declared` types, values are converted to them. */
export interface Wanted {
  fields: Field[];
  placesIn: (own: { name: string }[], label: string) => number[];
  declared: boolean;
  keepsNanoseconds: boolean;
}

function explain({ label }: ListedFile, error: unknown): never {
  throw new Error(`${label} cannot be read as Parquet: ${messageOf(error)}`, { cause: error });
}

const openPlain = async (opened: OpenFile, { size }: ListedFile) =>
  (await import("./plain-file.ts")).openPlainFile(opened, size);

async function openInDuckDb(session: Session, file: ListedFile, opened: OpenFile, keepsNanoseconds: boolean) {
  try {
    return await openParquet(session, opened, file.size, keepsNanoseconds);
  } catch (error) {
    return explain(file, error);
  } finally {
    await opened.checkLocalPath();
  }
}

/** Does `work` with a way to find the fields of a file. */
export async function describingParquet<Result>(
  keepsNanoseconds: boolean,
  work: (describe: (file: ListedFile) => Promise<OwnField[]>) => Promise<Result>,
): Promise<Result> {
  let session: Session | undefined;
  async function describe(file: ListedFile, opened: OpenFile): Promise<OwnField[]> {
    const plain = await openPlain(opened, file);
    if (plain) return plain.fields();
    const parquet = await openInDuckDb((session ??= await openSession()), file, opened, keepsNanoseconds);
    return parquet.fields().finally(() => opened.checkLocalPath());
  }
  try {
    return await work((file) => withOpenFile(file, (opened) => describe(file, opened)));
  } finally {
    session?.close();
  }
}

export function parquetReader(
  { fields, placesIn, declared, keepsNanoseconds }: Wanted,
  context: PlanContext,
): FileReader {
  const { batchRows, conventions } = context;

  /** Which columns of a file to read and as what, and how those become the step's rows. */
  async function choose(parquet: Described, file: ListedFile, run: StepRun) {
    const places = placesIn(parquet.names, file.label);
    const stated = declared ? await parquet.fields().catch((error: unknown) => explain(file, error)) : undefined;
    const own = stated ? places.map((place, at) => ({ ...stated[place], name: fields[at].name })) : fields;
    const converters = stated && own.map((field, at) => converter(field, fields[at], conventions));
    async function* typed(parts: AsyncIterable<Rows>): AsyncGenerator<TypedRows> {
      try {
        for await (const { batch, ...rest } of parts) {
          const reject: Reject = (row, failure) => void rest.failures.push([row, failure]);
          const columns = converters?.map((convert, at) => convert(batch.column(at), reject));
          yield { label: file.label, unit: "row", ...rest, batch: columns ? batch.with(columns) : batch };
        }
      } catch (error) {
        run.signal.throwIfAborted();
        explain(file, error);
      }
    }
    return { places, own, typed };
  }

  async function* readInDuckDb(file: ListedFile, opened: OpenFile, run: StepRun) {
    const session = await run.shared(
      `DuckDB for ${context.name} ${run.copy}`,
      () => openSession(run),
      (own) => own.close(),
    );
    const parquet = await openInDuckDb(session, file, opened, keepsNanoseconds);
    try {
      const { places, own, typed } = await choose(parquet, file, run);
      for await (const rows of typed(parquet.read(places, own))) {
        await opened.checkLocalPath();
        yield rows;
      }
    } finally {
      await opened.checkLocalPath();
    }
  }

  /** Undefined unless the file is plain. */
  async function openSpans(file: ListedFile, opened: OpenFile, run: StepRun) {
    const plain = await openPlain(opened, file);
    if (!plain) return undefined;
    const { places, own, typed } = await choose(plain, file, run);
    const read = plain.spanReader(places, own, (error) => explain(file, error));
    return {
      cut: () => plain.spans(places, batchRows).catch((error: unknown) => explain(file, error)),
      read: (span: Span) => typed(read(span)),
    };
  }

  async function* read(file: ListedFile, run: StepRun) {
    const opened = await openFile(file);
    let copy: OpenFile | undefined;
    try {
      // Each page would be a request to a server.
      if (isAddress(file.path)) copy = await openFile(await describeFile(await opened.localPath(run.signal)));
      const spans = await openSpans(file, copy ?? opened, run);
      if (!spans) return yield* readInDuckDb(file, opened, run);
      for (const span of await spans.cut()) yield* spans.read(span);
    } finally {
      await copy?.close();
      await opened.close();
    }
  }

  async function suit(files: ListedFile[]): Promise<boolean> {
    for (const file of files)
      if (!file.regular || !(await withOpenFile(file, (opened) => openPlain(opened, file)))) return false;
    return files.length > 0;
  }

  async function open(files: ListedFile[], run: StepRun): Promise<FilePieces> {
    const begin = async (file: ListedFile, opened: OpenFile) => (await openSpans(file, opened, run))!;
    const spans = await run.agree(async () => {
      const all: Span[][] = [];
      for (const file of files) all.push(await withOpenFile(file, async (opened) => (await begin(file, opened)).cut()));
      return all;
    });
    // A file without rows is a piece too, so that a load has a last one.
    const { count, enter, close } = piecesOfFiles(
      files,
      spans.map(({ length }) => length || 1),
      begin,
    );
    return {
      count,
      batches: Math.max(1, spans.flat().reduce((sum, { rows, step }) => sum + rows / step, 0) / count),
      cut: hash(
        "sha1",
        spans
          .flat()
          .map(({ rows }) => rows)
          .join(),
      ),
      close,
      unit: "row",
      async *read(piece, handoff) {
        const { file, index, part, known } = await enter(piece);
        const span = spans[index].at(part);
        let rowsBefore = handoff.receive()[3];
        handoff.pass(0, 0, 0, rowsBefore + (span?.rows ?? 0));
        for await (const rows of span ? known.read(span) : []) {
          yield { ...rows, file, rowsBefore, rowsBeforeInFile: rows.batch.origins[0] - 1 };
          rowsBefore += rows.batch.length;
        }
      },
    };
  }

  return { read, pieces: { suit, open } };
}
