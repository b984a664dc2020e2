import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { Command } from "commander";
import { messageOf } from "../../engine/base/errors.ts";
import { saveFile } from "../../engine/connectors/files/write-whole.ts";
import { filesUnder } from "../../engine/kettle/migration/tree.ts";
import { loadToRun } from "../../engine/app/flows/load-to-run.ts";
import { redact } from "../../engine/base/secrets.ts";
import type { SuiteResult, TestResult } from "../../engine/app/step-tests/junit.ts";
import { junitXml } from "../../engine/app/step-tests/junit.ts";
import { runTest } from "../../engine/app/step-tests/run-test.ts";
import { readTests, TEST_SUFFIX, testFileOf } from "../../engine/storage/step-tests/test-file.ts";
import { flowKindOf } from "../../shared/flow-files.ts";
import { counted } from "../../shared/run-words.ts";
import type { InputFlags } from "../options.ts";
import { EXIT, withInputFlags } from "../options.ts";

interface Flags extends InputFlags {
  junit?: string;
}

function testFilesIn(path: string): string[] {
  if (statSync(path).isDirectory()) return filesUnder(path).filter((file) => file.endsWith(TEST_SUFFIX));
  return [flowKindOf(path) ? testFileOf(path) : path];
}

const broken = (error: unknown) => ({ differences: [], error: redact(messageOf(error)) });

async function* resultsOf(file: string, flags: Flags): AsyncGenerator<TestResult> {
  try {
    const { flowFile, tests } = readTests(file);
    const loaded = await loadToRun(flowFile);
    for (const test of tests) {
      const started = performance.now();
      const outcome = await runTest(loaded, {
        ...test,
        parameters: { ...flags.param, ...test.parameters },
        variables: { ...flags.var, ...test.variables },
        arguments: test.arguments ?? flags.arg,
        environment: test.environment ?? flags.env,
      }).then((lines) => ({ differences: lines.map(redact) }), broken);
      yield { name: test.name, seconds: (performance.now() - started) / 1000, ...outcome };
    }
  } catch (error) {
    yield { name: "Reading the file", seconds: 0, ...broken(error) };
  }
}

export default function define(program: Command): void {
  withInputFlags(program.command("test [paths...]").description(`run the step tests in *${TEST_SUFFIX} files`))
    .option("--junit <file>", "write the results as JUnit XML")
    .action(async (given: string[], flags: Flags) => {
      const paths = given.length > 0 ? given : ["."];
      const files = [...new Set(paths.flatMap((path) => testFilesIn(resolve(path))))];
      if (files.length === 0) throw new Error(`There are no *${TEST_SUFFIX} files in ${paths.join(", ")}`);
      const suites: SuiteResult[] = [];
      let [passed, failed] = [0, 0];
      for (const file of files) {
        const suite: SuiteResult = { file: relative(process.cwd(), file), results: [] };
        suites.push(suite);
        console.log(suite.file);
        for await (const result of resultsOf(file, flags)) {
          const lines = result.error === undefined ? result.differences : [result.error];
          console.log([`  ${lines.length > 0 ? "FAIL" : "ok  "} ${result.name}`, ...lines].join("\n         "));
          suite.results.push(result);
          if (lines.length > 0) failed++;
          else passed++;
        }
      }
      console.log(`${counted(passed + failed, "test")}: ${passed} passed, ${failed} failed`);
      if (flags.junit !== undefined) await saveFile(resolve(flags.junit), junitXml(suites));
      process.exitCode = failed > 0 ? EXIT.failure : EXIT.success;
    });
}
