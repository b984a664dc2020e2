import { hash } from "node:crypto";
import type { SourceStart } from "../../../sdk/markers.ts";
import { CannotResume, Marker, rowsToMarker } from "../../../sdk/markers.ts";
import { stampOf } from "../../../sdk/environment/read-files.ts";
import type { ListedFile } from "../../files/list-files.ts";
import type { PieceHandoff, Pieces, Routed } from "../../../sdk/step.ts";

/** A place at or before a marker where reading can begin. The rows between the two are read again and left out. */
type ReadingPlace = { file: number; rowsBefore: number } | PiecePlace;

type PiecePlace = { piece: number; received: number[]; batchRows: number; cut?: string };

type FilePosition = ReadingPlace & { versions: string; files: number };

/** Where the rows of some files are cut for the markers of a resumable load, and where a later run goes on. */
export class FileMarkers {
  /** Where to begin, unless that is the start of the first file. */
  readonly from: ReadingPlace | undefined;
  /** Where the reading of the present rows began. */
  place: ReadingPlace = { file: 0, rowsBefore: 0 };
  readonly #start: SourceStart;
  readonly #versions: string;
  readonly #files: number;

  constructor(start: SourceStart, files: ListedFile[]) {
    const once = files.find(({ regular }) => !regular);
    if (once) throw new Error(`${once.label} can be read only once, so a load from it cannot be resumable`);
    this.#start = start;
    this.#files = files.length;
    this.#versions = hash("sha1", files.map((file) => `${file.label} ${stampOf(file)}`).join("\n"));
    const { from, until, anyway } = start as SourceStart<FilePosition>;
    if (from?.position.versions === this.#versions) this.from = from.position;
    const position = (until ?? from)?.position;
    if (!position || position.versions === this.#versions) return;
    const isOne = files.length === 1 && position.files === 1;
    const change = isOne ? `${files[0].label} has changed` : "its files have changed, come or gone";
    // Rows that came after the last would be taken for loaded.
    const hasEnded = (until ?? from)?.isLast;
    if (!anyway || hasEnded) throw new CannotResume(change, { mayGoOn: !hasEnded });
  }

  /** Of the rows after the first `rowsBefore`, how many are committed already. */
  toSkip(rowsBefore: number): number {
    return Math.max(0, (this.#start.from?.rows ?? 0) - rowsBefore);
  }

  rowsToMarker(rowsBefore: number): number {
    return rowsToMarker(this.#start, rowsBefore);
  }

  /** The pieces from that of the last commit on. Those before it are never read. */
  marking(pieces: Pieces, batchRows: number, cut?: string): Pieces {
    const { from } = this;
    // Another batch size cuts the files into other pieces.
    const first = from && "piece" in from && from.batchRows === batchRows && from.cut === cut ? from : undefined;
    return {
      ...pieces,
      first: first?.piece,
      read: (piece, handoff) => this.#readPiece(pieces, { piece, batchRows, cut }, handoff, first),
    };
  }

  async *#readPiece(
    pieces: Pieces,
    place: Omit<PiecePlace, "received">,
    handoff: PieceHandoff,
    first: PiecePlace | undefined,
  ): AsyncGenerator<Routed | Marker> {
    let rows = 0;
    yield* pieces.read(place.piece, {
      receive: () => {
        const received = first?.piece === place.piece ? first.received : handoff.receive();
        // JSON has no Infinity, which stands for the end of a file's table.
        this.place = { ...place, received: received.map((number) => Math.min(number, Number.MAX_SAFE_INTEGER)) };
        return received;
      },
      pass(...numbers) {
        rows = numbers[3];
        handoff.pass(...numbers);
      },
    }) as AsyncIterable<Routed | Marker>;
    if (place.piece === pieces.count - 1) yield this.after(rows, true);
  }

  after(rows: number, isLast = false): Marker {
    const { from, until } = this.#start;
    if (rows < ((until ?? from)?.rows ?? 0))
      throw new CannotResume("its files now have fewer rows than were committed", { mayGoOn: false });
    return new Marker({ rows, isLast, position: { ...this.place, versions: this.#versions, files: this.#files } });
  }
}
