/** A dBase table. A column is its name, letter, length and scale, and `mark` stands for the encoding. */
export function dbfOf(columns, rows: string[], mark = 0): Buffer {
  const header = Buffer.alloc(33 + columns.length * 32);
  header.set([3, 124, 1, 1, rows.length]);
  header.writeUInt16LE(header.length, 8);
  header.writeUInt16LE(rows[0].length, 10);
  header[29] = mark;
  header[header.length - 1] = 0x0d;
  columns.forEach(([name, letter, length, scale = 0], index) => {
    header.write(name.padEnd(11, "\0") + letter, 32 + index * 32);
    header.set([length, scale], 48 + index * 32);
  });
  return Buffer.concat([header, Buffer.from(rows.join(""), "latin1")]);
}
