/** The kinds of record in an xls file (BIFF8) that the writer touches. */
export const RECORD = {
  end: 0x0a,
  password: 0x2f,
  font: 0x31,
  continued: 0x3c,
  bookWindow: 0x3d,
  codePage: 0x42,
  from1904: 0x22,
  columnWidth: 0x7d,
  sheet: 0x85,
  style: 0xe0,
  strings: 0xfc,
  textCell: 0xfd,
  size: 0x200,
  numberCell: 0x203,
  booleanCell: 0x205,
  row: 0x208,
  sheetWindow: 0x23e,
  namedStyle: 0x293,
  format: 0x41e,
  start: 0x809,
  shortNumbers: 0xbd,
  blanks: 0xbe,
  object: 0x5d,
  drawing: 0xec,
  blankCell: 0x201,
  formulaText: 0x207,
  shortNumberCell: 0x27e,
};

/** Indexes and checksums that a change would make wrong, and that Excel does without. */
const DERIVED = new Set([0xd7, 0xff, 0x13d, 0x20b, 0x87c]);

/** Records that start with the number of a row. */
export const IN_ROWS = new Set([0x06, 0xbd, 0xbe, 0xd6, 0xfd, 0x201, 0x203, 0x204, 0x205, 0x208, 0x27e]);

/** Records that belong to the formula before them. */
export const AFTER_FORMULA = new Set([0x3c, 0x207, 0x221, 0x236, 0x4bc]);

/** Eight bytes short of the limit, which leaves room for the counts that start the table of texts. */
const LONGEST_RECORD = 8216;
export const BIFF8 = 0x600;

export const kindOf = (record: Buffer) => record.readUInt16LE(0);

/** A record of 16-bit numbers and bytes. */
export function record(kind: number, ...parts: (number | Buffer)[]): Buffer {
  const word = (value: number) => Buffer.from([value & 0xff, (value >> 8) & 0xff]);
  const body = Buffer.concat(parts.map((part) => (typeof part === "number" ? word(part) : part)));
  return Buffer.concat([word(kind), word(body.length), body]);
}

const wide = (text: string) => Buffer.concat([Buffer.of(1), Buffer.from(text, "utf16le")]);
const shortText = (text: string) => Buffer.concat([Buffer.of(text.length), wide(text)]);

export const startRecord = (what: number) => record(RECORD.start, BIFF8, what, 0x0dbb, 0x07cc, 0, 0, 6, 0);
export const fontRecord = (weight: number) => record(RECORD.font, 200, 0, 0x7fff, weight, 0, 0, 0, shortText("Arial"));
export const formatRecord = (id: number, code: string) => record(RECORD.format, id, code.length, wide(code));
export const styleRecord = (font: number, format: number, flags = 1) =>
  record(RECORD.style, font, format, flags, 0x20, flags === 1 ? 0x0c00 : 0, 0, 0, 0, 0, 0x20c0);
export const sheetRecord = (name: string) => record(RECORD.sheet, 0, 0, 0, shortText(name));
export const sheetName = (sheet: Buffer) => sheet.toString(sheet[11] & 1 ? "utf16le" : "latin1", 12);

/** The records of a workbook without sheets. Excel expects four fonts, and fifteen named styles before that of cells. */
export const blankWorkbook = () => [
  startRecord(5),
  record(RECORD.codePage, 1200),
  record(RECORD.bookWindow, 0, 0, 16_000, 9000, 0x38, 0, 0, 1, 600),
  ...Array.from({ length: 4 }, () => fontRecord(400)),
  ...Array.from({ length: 15 }, () => styleRecord(0, 0, 0xfff5)),
  styleRecord(0, 0),
  record(RECORD.namedStyle, 0x8000, 0xff00),
  record(RECORD.strings, 0, 0, 0, 0),
  record(RECORD.end),
];

/** The records from `start` to the end of the workbook's own part or of a sheet, with any charts within it. */
export function readRecords(stream: Buffer, start: number): Buffer[] {
  const records: Buffer[] = [];
  for (let [at, depth] = [start, 0]; at + 4 <= stream.length;) {
    const end = at + 4 + stream.readUInt16LE(at + 2);
    const next = stream.subarray(at, end);
    at = end;
    if (!DERIVED.has(kindOf(next))) records.push(next);
    if (kindOf(next) === RECORD.start) depth++;
    if (kindOf(next) === RECORD.end && --depth <= 0) return records;
  }
  throw new Error("it is damaged");
}

/** Records that continue the table of texts. A text may be cut between them, but not its head. */
export function stringRecords(texts: Iterable<string>): Buffer[] {
  const records: Buffer[] = [];
  const body = Buffer.alloc(LONGEST_RECORD);
  let at = 0;
  function flush(): void {
    if (at > 0) records.push(record(RECORD.continued, body.subarray(0, at)));
    at = 0;
  }
  for (let text of texts) {
    const size = /[^\0-\xff]/.test(text) ? 2 : 1;
    if (at + 3 + Math.min(text.length * size, 4000) > LONGEST_RECORD) flush();
    at = body.writeUInt16LE(text.length, at);
    for (;;) {
      body[at++] = size - 1;
      let count = Math.floor((LONGEST_RECORD - at) / size);
      if (/[\ud800-\udbff]/.test(text.charAt(count - 1))) count--;
      at += body.write(text.slice(0, count), at, size === 2 ? "utf16le" : "latin1");
      if (!(text = text.slice(count))) break;
      flush();
    }
  }
  flush();
  return records;
}
