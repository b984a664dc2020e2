import { SettingError } from "../../../base/errors.ts";
import { fileListSettings } from "../../../connectors/files/list-files.ts";
import { advancedMailSettings, mailServerSettings, openMailer } from "../../../connectors/network/mail.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { countFiles, distinct, resultChoice, selectFiles } from "../../common/files/selection.ts";

export default defineEntry({
  label: "Mail",
  icon: "mail",
  effects: true,
  help: "Sends a mail, with any files attached. It fails if the server refuses one of the recipients.",
  keywords: ["email", "smtp", "notify", "alert"],
  settings: setting.object({
    from: setting.text("From", { description: "The sender's address." }).min(1),
    to: setting.text("To", { description: "Addresses, with commas between them." }).optional(),
    subject: setting
      .text("Subject", { description: "The line that recipients see in their list of mails." })
      .optional(),
    body: setting.longText("Message", { description: "The text of the mail." }).optional(),
    outcome: setting
      .flag("Add how the last entry ended", { description: "With its error, if it failed." })
      .default(false),
    file: setting.file("Attach", { description: "In a name, * stands for any characters and ? for one." }).optional(),
    files: fileListSettings.files,
    ...resultChoice,
    fromResult: setting
      .flag("Attach the result files", { description: "Those that earlier entries have handed on." })
      .default(false),
    ...advancedMailSettings,
    ...mailServerSettings,
  }),
  check({ to, cc, bcc }) {
    if (!to && !cc && !bcc) throw new SettingError("to", "To needs a value");
  },
  caption: ({ to, cc, bcc }) => to ?? cc ?? bcc ?? "",
  async run(given, context) {
    const { environment, previous, log } = context;
    const attachments = distinct(await selectFiles({ ...given, fromRows: false }, context)).map(({ path }) => path);
    const ending =
      previous.error === undefined ? (previous.success ? "succeeded." : "answered no.") : `failed: ${previous.error}`;
    const outcome = `In ${environment.data.flow.name}, "${previous.entry ?? "Start"}" ${ending}`;
    const added = given.html ? `<p>${(await import("entities")).escapeUTF8(outcome)}</p>` : outcome;
    const body = [given.body, given.outcome && added].filter(Boolean).join("\n\n");
    const mailer = await openMailer(given, environment, context.signal);
    await mailer.send({ ...given, body, attachments }).finally(() => mailer.close());
    log.basic(`Sent${attachments.length > 0 ? `, with ${countFiles(attachments.length)}` : ""}`);
  },
  examples: [
    {
      title: "A report",
      server: "smtp",
      settings: {
        from: "etl@example.com",
        to: "ana@example.com",
        subject: "Sales",
        file: "out/*.csv",
        host: "${HOST}",
        port: "${PORT}",
        security: "none",
        user: "ana",
        password: "${PASSWORD}",
      },
      files: { "out/sales.csv": "total\n7\n" },
      logs: "Sent, with 1 file",
    },
  ],
});
