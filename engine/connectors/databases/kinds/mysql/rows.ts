import { WireRows } from "../../drivers/wire-rows.ts";

/** A row of the text protocol as the driver hands it over: each value is its length and then its bytes. */
export interface Packet {
  buffer: Buffer;
  offset: number;
  end: number;
  isEOF(): boolean;
}

const NULL = 0xfb;
const lengthBytes: Record<number, number> = { 0xfc: 2, 0xfd: 3, 0xfe: 8 };

export class PacketRows extends WireRows {
  add({ buffer, offset }: Packet, statement: number): void {
    let place = this.beginRow(buffer, offset, statement);
    const { places, room, shift } = this;
    for (let left = this.types.length; left > 0; left--, place += 2 * room) {
      let length = buffer[offset++];
      if (length === NULL) {
        places[place] = places[place + room] = -1;
        continue;
      }
      if (length > NULL) {
        const size = lengthBytes[length];
        length = buffer.readUIntLE(offset, Math.min(size, 6));
        offset += size;
      }
      places[place] = offset + shift;
      places[place + room] = (offset += length) + shift;
    }
  }
}
