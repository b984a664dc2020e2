const FIRST_ROWS = 4;
const MOST_GROWTH = 8;
const CALL_MILLISECONDS = 200;

/** How many rows to give a step at once, so that each call takes only a moment. A quick step soon gets whole batches. */
export class Pace {
  rows = FIRST_ROWS;

  /** The step took this long over so many rows. */
  note(rows: number, milliseconds: number): void {
    const fitting = milliseconds > 0 ? Math.ceil((rows * CALL_MILLISECONDS) / milliseconds) : Infinity;
    this.rows = Math.min(fitting, Math.max(this.rows, rows * MOST_GROWTH));
  }
}
