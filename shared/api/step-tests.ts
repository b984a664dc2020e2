import type { Field } from "../fields.ts";
import type { Rename } from "../renames.ts";
import type { RunInputs } from "../run.ts";
import type { Draft } from "./design.ts";
import type { FlowDocument } from "./document.ts";
import type { GridRow } from "./preview.ts";

/** The rows that a test is recorded from: the first of a preview, or one that a run rejected. */
export type TestSource = { step: string; rejected?: { run: string; row: number } };

export interface TestFile {
  file: string;
  /** From the project's folder, with forward slashes. */
  path: string;
  flowFile?: string;
  tests: { name: string; step: string }[];
  /** Why it cannot be read. */
  error?: string;
}

/** The first rows of a table, with the cells that differ marked. */
export interface MarkedRows {
  fields: Field[];
  rows: GridRow[];
}

interface OutputComparison {
  output: string;
  expected: MarkedRows;
  actual: MarkedRows;
}

export interface TestResult {
  name: string;
  seconds: number;
  /** How the rows differed. */
  differences: string[];
  /** The outputs that differed. */
  outputs?: OutputComparison[];
  /** Why it could not be run. */
  error?: string;
}

export const hasPassed = ({ differences, error }: TestResult) => differences.length === 0 && error === undefined;

export interface TestRequest {
  file: string;
  inputs?: RunInputs;
  /** The flow as the window shows it, if that is not saved, and what has been renamed in it since it was. */
  unsaved?: FlowDocument & { renames: Rename[] };
}

export interface StepTestsApi {
  /** Runs nothing. */
  listTests(project: string): Promise<TestFile[]>;
  /** The results of a file's tests, in their order. It needs trust. */
  runTests(request: TestRequest): Promise<TestResult[]>;
  /** Fails the calls of `runTests` that are under way. */
  stopTests(): Promise<void>;
  /** Adds a test to the file beside the flow. It needs trust. */
  recordTest(draft: Draft, source: TestSource): Promise<{ file: string; name: string }>;
}
