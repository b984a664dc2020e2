import { saveRecords } from "./client.js";

/** @type {import("samovar").Plugin} */
export default ({ Batch, batchToRecords, defineStep, setting }) => ({
  steps: {
    "api-loader": defineStep({
      label: "Application loader",
      icon: "upload",
      help: "Hands rows to an application's API, a batch at a time. A row that the application refuses fails.",
      settings: setting.object({
        url: setting.text("Address").min(1),
        token: setting.password("Token").optional(),
        batchSize: setting.count("Rows in a batch", { minimum: 1 }).default(100),
      }),
      caption: ({ batchSize }) => `${batchSize} rows at a time`,
      plan: (settings, { input }) => ({
        kind: "sink",
        fields: input,
        independentRows: true,
        open(run) {
          /** Rows arrive in batches of any size, so some wait here for the next. */
          let waiting;
          let saved = 0;
          // The application commits each batch by itself. This tells a failed run's log what it has kept.
          run.output({
            name: "the application",
            kind: "database",
            commit() {},
            rollback() {},
            committed: () => (saved > 0 ? `${saved} records in the application` : undefined),
          });

          async function send(batch) {
            const refused = await saveRecords(settings, batchToRecords(batch, input), run.signal);
            const reject = run.rejecter(batch);
            for (const { index, reason } of refused) reject(index, { code: "REFUSED", reason: "was refused", detail: reason });
            saved += batch.length - refused.length;
            return batch;
          }
          return {
            async *process(batch) {
              const rows = waiting ? Batch.join([waiting, batch]) : batch;
              const whole = rows.length - (rows.length % settings.batchSize);
              waiting = whole < rows.length ? rows.slice(whole) : undefined;
              for (let start = 0; start < whole; start += settings.batchSize)
                yield await send(rows.slice(start, start + settings.batchSize));
            },
            finish: () => waiting && send(waiting),
          };
        },
      }),
    }),
  },
  kettleSteps: {
    ApplicationLoader: (node, context) => ({
      type: "api-loader",
      settings: {
        url: node.text("url"),
        token: context.password(node.text("password") ?? "") || undefined,
        batchSize: node.number("batchSize"),
      },
    }),
  },
});
