import type { Connection } from "../connection.ts";
import type { Draft } from "./design.ts";

/** Where a password that was typed in the window is kept. A session's is in the host's memory, until Samovar closes. */
export type PasswordStore = "keychain" | "session";

/** A connection as its editor has it, saved or not. */
export interface NamedConnection {
  name: string;
  connection: Connection;
}

export interface PasswordState {
  /** Missing if no password is kept. */
  kept?: PasswordStore;
  /** Where a new one would go. */
  store: PasswordStore;
  /** The variable that it is kept for. */
  variable?: string;
  /** Something else gives the password, so one that was typed would not be used. */
  isGivenElsewhere?: boolean;
}

/**
 * Passwords go to the host, and never come back. The calls about a connection need trust. In them, `earlier` is the
 * connection before it was edited, whose password it keeps for as long as the server and user are the same.
 */
export interface PasswordsApi {
  passwordState(draft: Draft, edited: NamedConnection, earlier?: NamedConnection): Promise<PasswordState>;
  /** With no `password`, it only carries the earlier one over. Gives where it went, if one was kept. */
  keepPassword(
    draft: Draft,
    edited: NamedConnection,
    password: string | undefined,
    earlier?: NamedConnection,
  ): Promise<PasswordStore | undefined>;
  /** Gives the server's name and version. With no `password`, the kept one is used. */
  testConnection(draft: Draft, edited: NamedConnection, password?: string, earlier?: NamedConnection): Promise<string>;
  keepPasswordVariable(project: string, variable: string, value: string): Promise<PasswordStore>;
  /** Where a new password would go. */
  passwordStore(): Promise<PasswordStore>;
}
