// A program that adds one to a number in a repository, 25 times, and starts again after each conflict.
import { once } from "node:events";
import { openRepository } from "../storage/repositories/open-repository.ts";
import { ConflictError, save } from "../storage/repositories/repository.ts";

const repository = openRepository(process.argv[2]);
process.send!("ready");
await once(process, "message");
for (let done = 0; done < 25;) {
  const { bytes, version } = (await repository.read("count.job.yaml"))!;
  try {
    await save(repository, "count.job.yaml", String(Number(bytes) + 1), version);
    done++;
  } catch (error) {
    if (!(error instanceof ConflictError)) throw error;
  }
}
process.disconnect();
