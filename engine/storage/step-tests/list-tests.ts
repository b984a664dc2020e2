import { join } from "node:path";
import type { TestFile } from "../../../shared/api/step-tests.ts";
import { messageOf } from "../../base/errors.ts";
import { listFiles } from "../repositories/folder-repository.ts";
import { readTests, TEST_SUFFIX } from "./test-file.ts";

/** The test files of a project. One in a SQLite repository has none. */
export async function listTests(project: string): Promise<TestFile[]> {
  const { paths } = await listFiles(project, (name) => name.endsWith(TEST_SUFFIX));
  return paths.sort().map((path) => {
    const file = join(project, path);
    try {
      const { flowFile, tests } = readTests(file);
      return { file, path, flowFile, tests: tests.map(({ name, step }) => ({ name, step })) };
    } catch (error) {
      return { file, path, tests: [], error: messageOf(error) };
    }
  });
}
