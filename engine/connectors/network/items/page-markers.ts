import { hash } from "node:crypto";
import { redactWhole } from "../../../base/secrets.ts";
import type { SourceStart } from "../../../sdk/markers.ts";
import { CannotResume, Marker, rowsToMarker } from "../../../sdk/markers.ts";
import type { HttpRequest } from "../http.ts";
import type { PagePlace } from "../paging/page.ts";
import { withParameter } from "../paging/settings.ts";
import type { CursorProgress } from "./item-cursor.ts";

/** The last page that is committed. A resumed run asks for it again, to see that the pages are still cut as they were. */
type LastPage = {
  /** Hashes of the first request, and of what the page held. */
  request: string;
  content: string;
  place: PagePlace;
  /** The query parameters that were taken out of its address. */
  hidden: string[];
  cursor?: CursorProgress;
};

const digest = (value: unknown) => hash("sha256", JSON.stringify(value), "base64");

const secretParameters = (address: string) =>
  [...new URL(address).searchParams].filter(([, value]) => redactWhole(value) !== value).map(([name]) => name);

const without = (address: string, names: string[]) => names.reduce((rest, name) => withParameter(rest, name), address);

/** Where the pages of a resumable load are cut for its markers, and where a later run goes on. */
export class PageMarkers {
  readonly #start: SourceStart;
  readonly #stored: LastPage | undefined;
  /** Where some outputs are already, after a kill between two commits. The first marker must be there. */
  #ahead: LastPage | undefined;
  #last: Omit<LastPage, "cursor"> | undefined;
  #request = "";
  #due: number;

  constructor(start: SourceStart) {
    this.#start = start;
    this.#stored = (start.from?.position ?? undefined) as LastPage | undefined;
    this.#ahead = (start.until?.position ?? undefined) as LastPage | undefined;
    const rows = start.from?.rows ?? 0;
    this.#due = rows + rowsToMarker(start, rows);
  }

  get cursor(): CursorProgress | undefined {
    return this.#stored?.cursor;
  }

  /** The page to begin with, if it is not the first. */
  begin({ method, url, body }: HttpRequest): PagePlace | undefined {
    this.#request = digest([method, redactWhole(url), typeof body === "string" ? redactWhole(body) : body]);
    if (!this.#stored) return undefined;
    const { request, place, hidden } = this.#stored;
    if (request !== this.#request && !this.#start.anyway) throw new CannotResume("the request has changed");
    const own = new URL(url).searchParams;
    const restore = (address: string, name: string) => withParameter(address, name, own.get(name) ?? undefined);
    return { ...place, address: place.address && hidden.reduce(restore, place.address) };
  }

  /** Notes a page, and tells whether it is the one that was committed last. `content` identifies its items. */
  isRepeat(place: PagePlace, content: unknown): boolean {
    const isRepeat = this.#stored !== undefined && this.#last === undefined;
    const hidden = place.address ? secretParameters(place.address) : [];
    const address = place.address && without(place.address, hidden);
    if (address && redactWhole(address) !== address)
      throw new Error("The address of a page holds a password, so it cannot be stored for a resumable load");
    this.#last = { request: this.#request, content: digest(content), place: { ...place, address }, hidden };
    if (isRepeat && this.#last.content !== this.#stored.content) this.#refuse();
    return isRepeat;
  }

  isDue(rows: number): boolean {
    return rows >= this.#due;
  }

  after(rows: number, cursor: CursorProgress | undefined, isLast = false): Marker {
    if (this.#stored && !this.#last && !this.#start.from?.isLast) this.#refuse();
    this.#due = rows + this.#start.commitRows;
    const last = this.#last ?? this.#stored;
    if (this.#ahead && (rows !== this.#start.until!.rows || last?.content !== this.#ahead.content)) this.#refuse();
    this.#ahead = undefined;
    return new Marker({ rows, isLast, position: last ? { ...last, cursor } : null });
  }

  #refuse(): void {
    if (!this.#start.anyway) throw new CannotResume("the last page that was loaded now has other items");
  }
}
