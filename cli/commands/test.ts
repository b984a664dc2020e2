import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { Command } from "commander";
import { saveFile } from "../../engine/connectors/files/write-whole.ts";
import { filesUnder } from "../../engine/kettle/migration/tree.ts";
import { loadToRun } from "../../engine/app/flows/load-to-run.ts";
import type { SuiteResult } from "../../engine/app/step-tests/junit.ts";
import { junitXml } from "../../engine/app/step-tests/junit.ts";
import { runTestFile } from "../../engine/app/step-tests/run-file.ts";
import { locate } from "../../engine/storage/repositories/locate.ts";
import { isFile, isNamedAsRepository } from "../../engine/storage/repositories/open-repository.ts";
import { TEST_SUFFIX, testFileOf } from "../../engine/storage/step-tests/test-file.ts";
import { flowKindOf } from "../../shared/flow-files.ts";
import { counted } from "../../shared/run-words.ts";
import type { InputFlags } from "../options.ts";
import { EXIT, withInputFlags } from "../options.ts";

interface Flags extends InputFlags {
  junit?: string;
}

function testFilesIn(path: string): string[] {
  if ((isNamedAsRepository(path) && isFile(path)) || locate(path).repository.kind === "sqlite")
    throw new Error("A SQLite repository holds no tests. They are files, so they need a project in a folder");
  if (statSync(path).isDirectory()) return filesUnder(path).filter((file) => file.endsWith(TEST_SUFFIX));
  return [flowKindOf(path) ? testFileOf(path) : path];
}

export default function define(program: Command): void {
  withInputFlags(program.command("test [paths...]").description(`run the step tests in *${TEST_SUFFIX} files`))
    .option("--junit <file>", "write the results as JUnit XML")
    .action(async (given: string[], flags: Flags) => {
      const paths = given.length > 0 ? given : ["."];
      const files = [...new Set(paths.flatMap((path) => testFilesIn(resolve(path))))];
      if (files.length === 0) throw new Error(`There are no *${TEST_SUFFIX} files in ${paths.join(", ")}`);
      const inputs = { parameters: flags.param, variables: flags.var, arguments: flags.arg, environment: flags.env };
      const suites: SuiteResult[] = [];
      let [passed, failed] = [0, 0];
      for (const file of files) {
        const suite: SuiteResult = { file: relative(process.cwd(), file), results: [] };
        suites.push(suite);
        console.log(suite.file);
        for await (const result of runTestFile({ file, inputs }, loadToRun)) {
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
