import { constants, createContext, runInContext } from "node:vm";
import { formatCount } from "../../../shared/run-words.ts";
import type { Failure } from "../../../shared/run.ts";
import { ValueError } from "../../base/errors.ts";
import { codeTexts, rejectMergingCodes } from "../../data/codes.ts";
import type { Column } from "../../data/column.ts";
import { asNumbers, asText, columnOf, valuesOf } from "../../data/column.ts";
import type { NumberColumn } from "../../data/number-column.ts";
import type { Value } from "../../data/value.ts";
import { limitBacktracking } from "../../base/java-regex.ts";
import { setV8Flag } from "../../base/system/v8-flags.ts";
import { exactArithmetic } from "./arithmetic.ts";
import type { Kit } from "./built-in.ts";
import { SKIP_ROW } from "./built-in.ts";
import { FASTER_SPLIT } from "./faster-split.ts";
import { scriptGlobals, statuses } from "./globals.ts";
import type { WaitingHost } from "./host.ts";
import type { HeldValue, ScriptLanguage, ScriptLibrary } from "./language.ts";
import { asFromFloats } from "../../data/java-decimals.ts";
import { holdsTimestamps } from "../../data/java-text.ts";
import { ScriptDate } from "./dates.ts";
import type { Program } from "./program.ts";
import type { AddedRow, Collector, Outcome } from "./results.ts";
import { arranged, collector } from "./results.ts";
import type { LoopParts, RowLoop } from "./row-loop.ts";
import { rowLoopCode } from "./row-loop.ts";
import { failureOf, fileNameOf, placeOf, wordsOf } from "./script-error.ts";
import { withUntouched } from "./untouched.ts";
import { ScriptValues } from "./values.ts";

const MOST_ADDED_ROWS = 2_000_000;

const MANY_REALMS = 100;
let realms = 0;

function newRealm(): Record<string, unknown> {
  // A collection that meets V8's optimiser at work keeps every realm alive. The heap's limit then grows fourfold each time.
  if (++realms === MANY_REALMS) setV8Flag("--heap-growing-percent=40");
  // The globals of an ordinary context go through an interceptor, which is hundreds of times slower.
  return createContext(constants.DONT_CONTEXTIFY);
}

/** One step's scripts in one JavaScript realm, from the start script to the end script. */
export class Session {
  readonly #program: Program;
  readonly #library: ScriptLibrary;
  readonly #values: ScriptValues;
  readonly #scope: Record<string, unknown> = newRealm();
  readonly #position: LoopParts["position"] = { row: 0, end: 0, verdict: undefined };
  readonly #receivers: ((given: unknown) => Value)[];
  readonly #collectors: Collector[];
  readonly #loop: RowLoop;
  readonly #before = { read: 0, written: 0, rejected: 0 };
  #columns: Column[] = [];
  #gone = new Set<number>();
  #added: AddedRow[] = [];
  #failures: Outcome["failures"] = [];
  /** By position, incoming fields that a script has changed in place. */
  #changed = new Map<number, Value[]>();
  /** By column. */
  #held: HeldValue[] = [];
  #rowArray: { given: unknown[]; array: unknown[] } | undefined;
  #status = statuses.CONTINUE;
  #started = false;

  constructor(program: Program, host: WaitingHost, { dialect, library }: ScriptLanguage) {
    this.#program = program;
    this.#library = library;
    const looksUp = program.scripts.some(({ code }) => /\b(Set|Map|includes|indexOf|lastIndexOf)\b/.test(code));
    this.#values = new ScriptValues(program.conventions, dialect, looksUp);
    this.#receivers = program.output.map((field) => this.#values.receiver(field));
    this.#collectors = program.stores.map(({ field }) => collector(program.output[field], this.#receivers[field]));
    const scope = this.#scope;
    const kit = this.#kit(host);
    Object.assign(scope, scriptGlobals(kit, program.preview));
    if (program.exactness) scope.$_exact = exactArithmetic(program.exactness, dialect);
    limitBacktracking();
    runInContext(FASTER_SPLIT, scope);
    library.install(scope, kit);
    dialect.prepare?.(scope);
    for (const name of program.declared) scope[name] ??= undefined;
    const parts: LoopParts = {
      position: this.#position,
      loaders: program.loads.map((load) => this.#loader(load)),
      storers: program.stores.map((_, index) => this.#storer(index)),
      names: { loads: program.loads.map(({ name }) => name), stores: program.stores.map(({ name }) => name) },
      rowArray: () => {
        if (program.compatibility) return this.#heldRow();
        const given = program.input.map((_, index) => this.#valueAt(index));
        return (this.#rowArray = { given, array: [...given] }).array;
      },
      goesOn: (status) => this.#goesOn(Number(status)),
      keepChanges: () => this.#keepChanges(),
    };
    this.#loop = runInContext(rowLoopCode(program), scope, { filename: fileNameOf(0) })(parts);
  }

  /** Runs the row script on the program's `columns`. It stops early once it has added a batch of rows. */
  process(columns: Column[], length: number): Outcome {
    const position = this.#position;
    this.#begin(columns, length);
    for (const each of this.#collectors) each.start(length);
    if (!this.#started) {
      this.#loop.load(0);
      this.#start();
    }
    while (position.row < position.end) {
      try {
        this.#loop.run();
      } catch (thrown) {
        const row = position.row++;
        const error = position.verdict ?? thrown;
        position.verdict = undefined;
        this.#gone.add(row);
        if (error === SKIP_ROW) continue;
        while (this.#added.at(-1)?.from === row) this.#added.pop();
        this.#failures.push([row, failureOf(error, this.#placeOf(error))]);
      }
    }
    if (this.#status === statuses.ERROR) throw new Error("The script ended the run with ERROR_TRANSFORMATION");
    return this.#outcome(position.end);
  }

  /** Call it before the first row. The function that it gives puts the variables back as they are now, to start again. */
  restarter(): () => void {
    const scope = this.#scope;
    const first = new Map(this.#program.variables.map((name) => [name, Object.getOwnPropertyDescriptor(scope, name)]));
    return () => {
      for (const [name, property] of first) {
        if (property) Reflect.defineProperty(scope, name, property);
        else if (!Reflect.deleteProperty(scope, name)) scope[name] = undefined;
      }
      Object.assign(this.#before, { read: 0, written: 0, rejected: 0 });
      this.#status = statuses.CONTINUE;
      this.#started = false;
    };
  }

  /** Runs the end script. Its rows have every output field. */
  finish(): Outcome {
    this.#begin(this.#columns, 0);
    this.#position.row = (this.#columns[0]?.length ?? 0) - 1;
    if (!this.#started) this.#start();
    this.#runAll("end");
    const { output } = this.#program;
    const columns = output.map(({ type }, at) =>
      columnOf(
        type,
        this.#added.map(({ values }) => values[at]),
      ),
    );
    return {
      done: 0,
      rows: new Int32Array(this.#added.length),
      fields: [...output.keys()],
      columns,
      failures: [],
      aborted: false,
    };
  }

  #begin(columns: Column[], length: number): void {
    this.#columns = columns;
    this.#gone = new Set();
    this.#added = [];
    this.#failures = [];
    this.#changed = new Map();
    Object.assign(this.#position, { row: 0, end: length });
  }

  #start(): void {
    this.#started = true;
    this.#runAll("start");
    this.#position.verdict = undefined;
  }

  #placeOf(error: unknown): string | undefined {
    return placeOf(error, Number(this.#scope.$_place), this.#program);
  }

  #run(number: number): void {
    runInContext(this.#program.scripts[number].code, this.#scope, {
      filename: fileNameOf(number),
      displayErrors: false,
    });
  }

  #runAll(wanted: "start" | "end"): void {
    try {
      this.#program.scripts.forEach(({ role }, number) => role === wanted && this.#run(number));
    } catch (error) {
      if (error !== SKIP_ROW)
        throw new Error(`${this.#placeOf(error) ?? `The ${wanted} script`} failed: ${wordsOf(error)}`);
    }
  }

  #valueAt(column: number): unknown {
    const { row } = this.#position;
    const from = this.#columns[column];
    const value = from && row >= 0 ? this.#values.toScript(from.get(row), from.type) : null;
    const { input, columns } = this.#program;
    if (value instanceof ScriptDate && holdsTimestamps(input[columns[column]])) value.markAsTimestamp();
    return value;
  }

  #hold(column: number): HeldValue {
    const { input, columns } = this.#program;
    return (this.#held[column] = this.#library.holdValue(this.#values, input[columns[column]], this.#valueAt(column)));
  }

  /** The row shares its values with the variables that were just loaded. */
  #heldRow(): object {
    const { columns, loads } = this.#program;
    const isLoaded = (column: number) => loads.some((load) => load.column === column);
    return this.#library.holdRow(
      columns.map((_, column) => (isLoaded(column) ? this.#held[column] : this.#hold(column))),
    );
  }

  #loader({ column, code }: Program["loads"][number]): (row: number) => unknown {
    const { input, columns, compatibility } = this.#program;
    const field = input[columns[column]];
    if (compatibility) return () => this.#hold(column);
    let from: Column | undefined;
    if (code === "checked") {
      const failures = new Map<number, Failure>();
      return (row) => {
        if (from !== this.#columns[column]) {
          from = this.#columns[column];
          failures.clear();
          rejectMergingCodes(field, from, (failed, failure) => void failures.set(failed, failure));
        }
        if (this.#started && failures.has(row)) throw new ValueError(failures.get(row)!);
        return this.#valueAt(column);
      };
    }
    if (field.type === "text" || code === "text") {
      let read: ((row: number) => string | null) | undefined;
      return (row) => {
        if (from !== this.#columns[column]) {
          from = this.#columns[column];
          read = asText(code ? codeTexts(from) : from).reader();
        }
        return read!(row);
      };
    }
    if (field.type !== "integer" && field.type !== "float" && field.type !== "decimal")
      return () => this.#valueAt(column);
    return (row) => {
      const { values, wide } = this.#columns[column] as NumberColumn;
      return wide === undefined && !Number.isNaN(values[row]) ? values[row] : this.#valueAt(column);
    };
  }

  #storer(index: number): Collector["store"] {
    const { stores, output, variables } = this.#program;
    const { name, field } = stores[index];
    const { store } = this.#collectors[index];
    const { undefinedText } = this.#values.dialect;
    if (!undefinedText || output[field].type !== "text" || !variables.includes(name)) return store;
    return (row, given = undefinedText) => store(row, given);
  }

  #goesOn(status: number): boolean {
    if (status !== statuses.SKIP && status !== statuses.ABORT && status !== statuses.ERROR) return true;
    this.#gone.add(this.#position.row);
    this.#status = status;
    if (status !== statuses.SKIP) this.#position.end = this.#position.row + 1;
    return false;
  }

  #keepChanges(): void {
    const { columns, stores } = this.#program;
    const keep = (column: number, given: unknown) => {
      if (stores.some(({ field }) => field === columns[column])) return;
      if (!this.#changed.has(column)) this.#changed.set(column, [...valuesOf(this.#columns[column])]);
      this.#changed.get(column)![this.#position.row] = this.#receivers[columns[column]](given);
    };
    this.#held.forEach((held, column) => held.changed && keep(column, held.value));
    const { given = [], array = [] } = this.#rowArray ?? {};
    given.forEach((value, column) => !Object.is(array[column], value) && keep(column, array[column]));
  }

  #outcome(done: number): Outcome {
    const { stores, loads, columns, input } = this.#program;
    const made = new Map<number, Column>(
      this.#added.length > 0 ? this.#columns.map((column, at) => [columns[at], column]) : [],
    );
    for (const [column, values] of this.#changed)
      made.set(columns[column], columnOf(input[columns[column]].type, values));
    stores.forEach(({ field }, index) => made.set(field, this.#collectors[index].column()));
    const fields = [...made.keys()];
    const keepsZeros = this.#program.dialect === "kettle" && this.#program.conventions.decimalZeros === "keep";
    const kept = arranged(done, this.#gone, this.#added, fields, [...made.values()]);
    kept.columns = kept.columns.map((column, at) => {
      const variable = stores.find(({ field }) => field === fields[at])?.name;
      const from = loads.find(({ name }) => name === variable)?.column ?? columns.indexOf(fields[at]);
      const isFromFloats = keepsZeros && variable !== undefined && column.type === "decimal";
      return withUntouched(isFromFloats ? asFromFloats(asNumbers(column)) : column, this.#columns[from], kept.rows);
    });
    this.#before.read += done;
    this.#before.written += kept.rows.length;
    this.#before.rejected += this.#failures.length;
    return { done, fields, ...kept, failures: this.#failures, aborted: this.#status === statuses.ABORT };
  }

  #addRow(given: unknown[]): void {
    const position = this.#position;
    if (this.#added.length >= MOST_ADDED_ROWS)
      throw new Error(`One row may add up to ${formatCount(MOST_ADDED_ROWS)} rows`);
    this.#added.push({ from: position.row, values: this.#receivers.map((receive, at) => receive(given[at])) });
    if (this.#added.length >= this.#program.batchRows) position.end = Math.min(position.end, position.row + 1);
  }

  #kit(host: WaitingHost): Kit {
    const { input, output, names, scripts } = this.#program;
    return {
      host,
      input,
      output,
      names,
      library: this.#library,
      values: this.#values,
      counts: () => {
        const { read, written, rejected } = this.#before;
        const [done, inHand] = this.#position.end > 0 ? [this.#position.row, 1] : [0, 0];
        return {
          read: read + done + inHand,
          written: written + done - this.#gone.size + this.#added.length,
          rejected: rejected + this.#failures.length,
        };
      },
      valueAt: (index) => (this.#rowArray ? this.#rowArray.array[index] : this.#valueAt(index)),
      addRow: (given) => this.#addRow(given),
      endRow: (verdict) => {
        throw (this.#position.verdict ??= verdict);
      },
      runLibrary: (name) => {
        const number = scripts.findIndex(({ role, title }) => role === "library" && title === name);
        if (number < 0) throw new Error(`The step has no script called "${name}"`);
        this.#run(number);
      },
      runText: (text, filename) => void runInContext(text, this.#scope, { filename, displayErrors: false }),
    };
  }
}
