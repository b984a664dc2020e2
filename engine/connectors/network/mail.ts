import { basename } from "node:path";
import type { z } from "zod";
import type { Environment } from "../../sdk/environment/environment.ts";
import { setting } from "../../sdk/settings.ts";
import { serverError, silenceSetting } from "./server-errors.ts";
import { tlsOptions, tlsSettings } from "./tls.ts";
import { readBytes } from "../file-systems/file-systems.ts";
import { describeFile } from "../files/list-files.ts";

const advanced = true;
const MOST_ATTACHMENT_BYTES = 2 ** 28;
const usualPorts = { starttls: 587, tls: 465, none: 25 };

/** The SMTP server. Spread it into the settings of a step or entry. */
export const mailServerSettings = {
  host: setting
    .text("Mail server", { inline: true, description: "The host name or address of the SMTP server." })
    .min(1),
  port: setting.count("Port", { minimum: 1, inline: true, placeholder: "The usual" }).max(65_535).optional(),
  security: setting.choice("Encryption", { starttls: "STARTTLS", tls: "TLS", none: "None" }).default("starttls"),
  user: setting.text("User", { inline: true, placeholder: "None" }).optional(),
  password: setting.password("Password", { inline: true }).optional(),
  silenceSeconds: silenceSetting,
  ...tlsSettings,
};

export type MailServer = z.output<z.ZodObject<typeof mailServerSettings>>;

/** The parts of a message that few mails need. */
export const advancedMailSettings = {
  fromName: setting
    .text("Sender's name", { advanced, description: "Shown to recipients beside the sender's address." })
    .optional(),
  cc: setting.text("Cc", { advanced, description: "Further recipients, whom all the others can see." }).optional(),
  bcc: setting.text("Bcc", { advanced, description: "Further recipients, whom the others cannot see." }).optional(),
  replyTo: setting
    .text("Reply to", { advanced, description: "Where answers should go, if not to the sender." })
    .optional(),
  html: setting
    .flag("The message is HTML", {
      advanced,
      description: "Otherwise it is sent as plain text, and tags show as they are.",
    })
    .default(false),
  priority: setting.choice("Priority", { high: "High", normal: "Normal", low: "Low" }, { advanced }).default("normal"),
};

export interface Mail {
  from: string;
  fromName?: string;
  /** Each has addresses with commas, semicolons or spaces between them. */
  to?: string;
  cc?: string;
  bcc?: string;
  replyTo?: string;
  subject?: string;
  body?: string;
  html?: boolean;
  priority?: "high" | "normal" | "low";
  /** Absolute paths. */
  attachments?: string[];
}

const ADDRESS = /^[^\s@<>(),;:"]+@[^\s@<>(),;:"]+$/;

function addressesIn(text = ""): { name: string; address: string }[] {
  if (/[\r\n]/.test(text.trim())) throw new Error("An address may not hold a line break");
  return (text.match(/(?:"[^"]*"|[^,;])+/g) ?? []).flatMap((part) => {
    const [, name = "", bracketed] = /^\s*"?([^"<>@]*?)"?\s*<([^<>]*)>\s*$/.exec(part) ?? [];
    return (bracketed === undefined ? (part.match(/\S+/g) ?? []) : [bracketed]).map((address) => {
      if (ADDRESS.test(address)) return { name, address };
      throw new Error(`"${part.trim()}" is not a mail address`);
    });
  });
}

/** A sender that keeps its connection until `close`. It never sends a message twice by itself. */
export async function openMailer(server: MailServer, environment: Environment, signal: AbortSignal) {
  const { createTransport } = await import("nodemailer");
  const { host, security, port = usualPorts[security], user, password } = server;
  const timeout = server.silenceSeconds * 1000;
  const transport = createTransport({
    host,
    port,
    pool: true,
    maxConnections: 1,
    maxRequeues: 0,
    disableUrlAccess: true,
    secure: security === "tls",
    requireTLS: security === "starttls",
    ignoreTLS: security === "none",
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    socketTimeout: timeout,
    tls: tlsOptions(server, environment),
    auth: user ? { user, pass: password ?? "" } : undefined,
  });
  let onAbort = () => {};
  const aborted = new Promise<never>((_, reject) => (onAbort = () => reject(signal.reason as Error)));
  aborted.catch(() => {});
  signal.addEventListener("abort", onAbort);

  return {
    /** Throws if any recipient is refused, naming those who did get it. */
    async send(mail: Mail): Promise<void> {
      signal.throwIfAborted();
      const [[sender], to, cc, bcc, replyTo] = [mail.from, mail.to, mail.cc, mail.bcc, mail.replyTo].map(addressesIn);
      if (!sender || to.length + cc.length + bcc.length === 0) throw new Error("A mail needs a sender and a recipient");
      // Each is read first, so that a file which changes meanwhile fails the mail before any of it is sent.
      const attachments: { filename: string; content: Buffer }[] = [];
      for (const path of mail.attachments ?? []) {
        const file = await describeFile(path);
        if (file.size > MOST_ATTACHMENT_BYTES)
          throw new Error(`${path} is over ${MOST_ATTACHMENT_BYTES / 2 ** 20} MB, which is too large to mail`);
        attachments.push({ filename: basename(path), content: await readBytes(file) });
      }
      const sending = transport.sendMail({
        to,
        cc,
        bcc,
        replyTo,
        subject: mail.subject,
        priority: mail.priority,
        from: { ...sender, name: mail.fromName ?? sender.name },
        [mail.html ? "html" : "text"]: mail.body ?? "",
        attachments,
      });
      const { accepted, rejected } = await Promise.race([sending, aborted]).catch((error: unknown) => {
        const refused = (error as { rejected?: string[] }).rejected?.join(", ");
        throw serverError(refused ? `${host}:${port} refused ${refused}` : `${host}:${port}`, error);
      });
      if (rejected.length > 0)
        throw new Error(`The server refused ${rejected.join(", ")}. The mail went to ${accepted.join(", ")}`);
    },
    close(): void {
      signal.removeEventListener("abort", onAbort);
      transport.close();
    },
  };
}
