import type { Job } from "bullmq";
import { createPostgresBackend, withBackend } from "bullmq";
import { messageOf } from "../../../base/errors.ts";
import type { Postgres } from "../../../storage/server/postgres.ts";
import { poolOf } from "../../../storage/server/postgres.ts";
import type { Say } from "../chore.ts";

const { Queue, Worker } = withBackend(createPostgresBackend);

/** One for each queue to listen on, and two for statements. */
const MOST_CONNECTIONS = 4;

export interface JobQueue<Data> {
  /** One whose id is in the queue already is not added again. */
  add(jobs: { id: string; data: Data }[]): Promise<void>;
  /** A job is given to another process if this one dies. The result takes no more, and waits for those that are going. */
  take(atOnce: number, perform: (id: string, data: Data) => Promise<void>): () => Promise<void>;
}

/** BullMQ's queues, in the store's schema `bullmq`. A job only names its work, and is removed when that is over. */
export async function openQueues(sql: Postgres, leaseMilliseconds: number, say: Say) {
  const migrating = new Queue("runs", { connection: { ...sql.settings, migrate: true } });
  await migrating.waitUntilReady().finally(() => migrating.close());
  const connection = poolOf({ ...sql.settings, max: MOST_CONNECTIONS, options: "-c search_path=bullmq" });
  const opened: { close(): Promise<void> }[] = [];
  const said = new Set<string>();

  function onError(error: unknown): void {
    const cause = messageOf(error).replace(/\bjob \S+/, "a job");
    if (said.has(cause)) return;
    said.add(cause);
    setTimeout(() => said.delete(cause), 60_000).unref();
    say(`The queue failed, and will be tried again: ${cause}`);
  }

  async function open<Data>(name: string): Promise<JobQueue<Data>> {
    const queue = new Queue(name, { connection }).on("error", onError);
    opened.push(queue);
    await queue.waitUntilReady();
    return {
      async add(jobs) {
        const removed = { removeOnComplete: true, removeOnFail: true };
        await queue.addBulk(jobs.map(({ id, data }) => ({ name, data, opts: { ...removed, jobId: id } })));
      },
      take(atOnce, perform) {
        if (atOnce === 0) return async () => {};
        const options = {
          connection,
          concurrency: atOnce,
          lockDuration: leaseMilliseconds,
          stalledInterval: 1000,
          // The store says whether work may be done again.
          maxStalledCount: 1000,
          runRetryDelay: 1000,
        };
        const worker = new Worker(name, (job: Job) => perform(job.id!, job.data), options);
        worker.on("error", onError).on("failed", (_, error) => onError(error));
        return () => worker.close();
      },
    };
  }

  return {
    open,
    async close(): Promise<void> {
      await Promise.all(opened.map((queue) => queue.close()));
      await connection.end();
    },
  };
}
