import type { Batch } from "../../../data/batch.ts";
import { SettingError } from "../../../base/errors.ts";
import { listFiles } from "../../../connectors/files/list-files.ts";
import type { Mail, MailServer } from "../../../connectors/network/mail.ts";
import { advancedMailSettings, mailServerSettings, openMailer } from "../../../connectors/network/mail.ts";
import { keepSecret } from "../../../base/secrets.ts";
import { failureOf, textOfField } from "../../../sdk/row-by-row.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;

const parts = {
  to: "To",
  subject: "Subject",
  body: "Message",
  file: "File or folder to attach",
  match: "Names to attach from that folder",
  from: "From",
  fromName: "Sender's name",
  cc: "Cc",
  bcc: "Bcc",
  replyTo: "Reply to",
  host: "Mail server",
  port: "Port",
  user: "User",
  password: "Password",
};

const reminders: ExampleTable = {
  fields: { email: "text", note: "text" },
  rows: [["ana@example.com", "Invoice 7 is due"]],
};

export default defineStep({
  label: "Mail",
  icon: "mail",
  help: "Sends a mail for each row. Each part is typed here, or taken from a field. A row fails if the server refuses one of its recipients, and no mail is ever sent twice.",
  keywords: ["email", "smtp", "notify", "mail merge"],
  settings: setting.object({
    from: setting.text(parts.from, { description: "The sender's address." }).optional(),
    to: setting.text(parts.to, { description: "Addresses, with commas between them." }).optional(),
    subject: setting
      .text(parts.subject, { description: "The line that recipients see in their list of mails." })
      .optional(),
    body: setting.longText(parts.body, { description: "The text of the mail." }).optional(),
    file: setting.file(parts.file).optional(),
    fromFields: setting
      .list("Take from fields", setting.object({ part: setting.choice("Part", parts), field: setting.field() }), {
        placeholder: "Any part of the mail can come from a field of the row",
      })
      .default([]),
    ...mailServerSettings,
    host: mailServerSettings.host.optional(),
    match: setting.regex(parts.match, { advanced }).optional(),
    subfolders: setting
      .flag("And from its subfolders", {
        advanced,
        description: "Also attaches the files at any depth below that folder.",
      })
      .default(false),
    ...advancedMailSettings,
  }),
  caption: ({ to, fromFields }) => fromFields.find(({ part }) => part === "to")?.field ?? to ?? "",
  plan(given, context) {
    const { environment } = context;
    const readers = given.fromFields.map(
      ({ part, field }, at) => [part, textOfField(field, ["fromFields", at, "field"], context)] as const,
    );
    for (const needed of [["from"], ["to", "cc", "bcc"], ["host"]] as const) {
      if (!needed.some((part) => given[part] || readers.some(([read]) => read === part)))
        throw new SettingError(needed[0], `${parts[needed[0]]} needs a value or a field`);
    }

    async function mailFor(row: Batch): Promise<{ mail: Mail; server: MailServer }> {
      const own: Partial<Record<keyof typeof parts, string>> = Object.fromEntries(
        readers.flatMap(([part, read]) => (read(row) ? [[part, read(row)!]] : [])),
      );
      const { from = "", host, port, user, password, file, ...rest } = { ...given, ...own };
      if (!host) throw new Error("The row names no mail server");
      if (port !== undefined && !/^\d+$/.test(String(port).trim())) throw new Error(`"${port}" is not a port`);
      const files = file ? [{ ...rest, path: file, optional: false }] : [];
      const attachments = (await listFiles({ files }, environment)).map(({ path }) => path);
      const server = {
        ...given,
        host,
        port: port === undefined ? port : Number(port),
        user,
        password: password && keepSecret(password),
      };
      return { mail: { ...rest, from, attachments }, server };
    }
    return {
      kind: "sink",
      actsAtOnce: true,
      fields: context.input,
      independentRows: true,
      copies: true,
      mostRows: 1,
      open({ signal }) {
        let current: { key: string; mailer: Awaited<ReturnType<typeof openMailer>> } | undefined;
        return {
          async process(row, reject) {
            try {
              const { mail, server } = await mailFor(row);
              const key = JSON.stringify([server.host, server.port, server.user, server.password]);
              if (current?.key !== key) {
                current?.mailer.close();
                current = { key, mailer: await openMailer(server, environment, signal) };
              }
              await current.mailer.send(mail);
            } catch (error) {
              reject(0, failureOf(error, "MAIL_FAILED", "could not be mailed", signal));
            }
            return row;
          },
          close: () => current?.mailer.close(),
        };
      },
    };
  },
  examples: [
    {
      title: "A reminder for each row",
      server: "smtp",
      settings: {
        fromFields: [
          { part: "to", field: "email" },
          { part: "body", field: "note" },
        ],
        from: "billing@example.com",
        subject: "Reminder",
        host: "${HOST}",
        port: "${PORT}",
        security: "none",
        user: "ana",
        password: "${PASSWORD}",
      },
      input: reminders,
      output: reminders,
    },
  ],
});
