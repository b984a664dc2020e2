import { quoted } from "../../../../base/secrets.ts";
import { randomUUID } from "node:crypto";
import { masked, splitScript } from "../../drivers/sql-text.ts";
import { postgres } from "./dialect.ts";

/** Passes quickly over the long statements that carry rows. */
const NEEDS_A_LOOK =
  /(^|;)\s*(SET|RESET|COMMIT|END|ROLLBACK|ABORT|CREATE|PREPARE|LISTEN|DECLARE|--|\/\*)|set_config|advisory_lock|INTO\s+TEMP/i;

/** What would stay in a session, each with the way that does not. Samovar drops its own tables before it commits. */
const LEAKS: [RegExp, string][] = [
  [
    /^CREATE\s+((GLOBAL|LOCAL)\s+)?TEMP(ORARY)?\s(?!TABLE samovar_)(?![^]*\bON\s+COMMIT\s+DROP\b)/i,
    "a table with ON COMMIT DROP",
  ],
  [/\bINTO\s+TEMP(ORARY)?\s+(?!VALUES|SELECT|DEFAULT)\w/i, "CREATE TEMPORARY TABLE with ON COMMIT DROP"],
  [/\bset_config\s*\([^;]*?,\s*false\s*\)/i, "SET"],
  [/\bpg_(try_)?advisory_lock(_shared)?\s*\(/i, "pg_advisory_xact_lock"],
  [/^(PREPARE\s+(?!TRANSACTION\b)|LISTEN\b|DECLARE\b[^]*\bWITH\s+HOLD\b)/i, "a plain statement"],
];

const POOLER_ADVICE = 'If the pooler gives each client a session of its own, set the connection\'s "Pooler" to none';

/** A statement that sets something for the session, as one that does so for the transaction. */
function asLocal(statement: string): string | undefined {
  const [, reset] = /^RESET\s+([^]+)/i.exec(statement) ?? [];
  if (reset) {
    if (/^ROLE$/i.test(reset)) return "SET LOCAL ROLE NONE";
    return `SET LOCAL ${reset} ${/^(TIME\s+ZONE|SESSION\s+AUTHORIZATION)$/i.test(reset) ? "" : "TO "}DEFAULT`;
  }
  if (!/^SET\s+(?!\s|(LOCAL|TRANSACTION|CONSTRAINTS)\s)/i.test(statement)) return undefined;
  const rest = statement.replace(/^SET\s+(SESSION\s+(?!\s|AUTHORIZATION\b))?/i, "");
  const [, modes] = /^CHARACTERISTICS\s+AS\s+([^]+)/i.exec(rest) ?? [];
  return modes ? `SET ${modes}` : `SET LOCAL ${rest.replace(/^default_(?=transaction_)/i, "")}`;
}

const endsTransaction = (code: string) => /^(COMMIT|END|ABORT|ROLLBACK)\b(?![^]*\bTO\b)/i.test(code);

export interface Message {
  /** What to send, given whether a transaction is open. */
  text(inTransaction: boolean): string;
  /** To be called once it has succeeded. */
  keep(): void;
}

/**
 * A session behind a pooler such as PgBouncer, which gives each transaction to any of its connections. Settings are made
 * for one transaction at a time, and made again at the start of the next, so none is left behind and none is missing.
 */
export class PooledSession {
  /** Starts each message, so that the session can be found in `pg_stat_activity`. */
  readonly tag = `/* samovar ${randomUUID()} */ `;
  #settings: string[] = [];

  /** Throws for a statement that would leave something in the pooler's connection. */
  message(text: string): Message {
    const statements = NEEDS_A_LOOK.test(text) ? splitScript(text, postgres.syntax) : [];
    let settings = this.#settings;
    const parts = statements.flatMap((statement, at) => {
      const code = masked(statement, postgres.syntax);
      const [, instead] = LEAKS.find(([pattern]) => pattern.test(code)) ?? [];
      if (instead) {
        const fault = "Behind a connection pooler, this would stay in a session that other clients then get";
        throw new Error(`${fault}: ${quoted(statement, 60)}. Use ${instead}. ${POOLER_ADVICE}`);
      }
      if (/^RESET\s+ALL$/i.test(code))
        throw new Error(`Behind a connection pooler, reset each setting by its name. ${POOLER_ADVICE}`);
      const local = asLocal(statement);
      if (local) settings = [...settings.filter((each) => each !== local), local];
      return endsTransaction(code) && at < statements.length - 1 ? [statement, ...settings] : [local ?? statement];
    });
    const body = parts.every((part, at) => part === statements[at]) ? [text] : parts;
    const before = this.#settings;
    return {
      // Statements that are sent together are one transaction, which a BEGIN among them continues.
      text: (inTransaction) => this.tag + [...(inTransaction ? [] : before), ...body].join(";\n"),
      keep: () => void (this.#settings = settings),
    };
  }

  /** For a statement such as VACUUM, which cannot share a transaction with the settings. */
  withoutSettings(text: string, refusal: Error): string {
    if (
      !this.#settings.some((each) => /^SET LOCAL (search_path|SCHEMA|ROLE|SESSION|transaction_read_only)\b/i.test(each))
    ) {
      return this.tag + text;
    }
    const cause = "Behind a connection pooler, a default schema or role holds only inside one";
    throw new Error(`${refusal.message}. ${cause}. Use a connection that has none. ${POOLER_ADVICE}`, {
      cause: refusal,
    });
  }
}
