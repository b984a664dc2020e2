/** Locks by name. A name is 32 hexadecimal digits. */
export interface NamedLocks {
  /** Never waits. Several may hold a lock that is `shared`, unless one holds it alone. */
  take(name: string, shared: boolean): Promise<boolean>;
  release(name: string, shared: boolean): Promise<void>;
  /** Whether another connection holds it alone. */
  isHeld(name: string): Promise<boolean>;
}

/** The connection that locks are taken through. */
export interface LockConnection {
  /** The one value that a query gives, as text. */
  value(query: string): Promise<string>;
  /** It is inside a transaction, and nothing may outlast that. */
  pooled: boolean;
}

/** How runs keep out of each other's way on a database, and find out what became of a connection. */
export interface SessionDialect {
  /** They end with the connection, however that ends. */
  locks?(connection: LockConnection): NamedLocks;
  /** In place of `locks`, for a database in a file. They end with the process. */
  fileLocks?(file: string): NamedLocks;
  /** Whether an error means that this server or user has no named locks. */
  lacksLocks?(error: Error): boolean;
  /** For those that have none: a statement that keeps other writers out until the commit, and how it fails if one is in. */
  tableLock?: { take(table: string): string; isBusy(error: Error): boolean };
  /** A query of the schema that a table is made in, if its name has none. */
  defaultSchema?: string;
  watch?: {
    /** A query of the server's identity and this session's. It gives no row if the session could not be found again. */
    identity(connectionId?: number): string;
    /**
     * A query of one row: the server's identity; `working`, `idle` (waiting for its client), `gone` or `unknown`; and the
     * sessions whose locks it waits for, with commas between. It takes a session's identity.
     */
    activity: string;
    /** A statement that ends a session, which `activity` has just found. */
    end?(session: string): string;
  };
  /** Where the server tells of other sessions' transactions, whose rows may yet be committed. */
  openTransactions?: {
    /**
     * A query of one row: the seconds since the oldest began, the same for those that have changed something, and the
     * number of those whose age is hidden. An age is null if there is no such transaction.
     */
    ages: string;
    /** Whether an error means that the user may not ask. */
    isRefused?(error: Error): boolean;
  };
  /** Where the server remembers how a transaction ended. */
  commits?: {
    /** A query of the id of the open transaction, or null if that has changed nothing. */
    id: string;
    /** A query of `committed`, `aborted`, `in progress` or `unknown`. It takes an id. */
    status: string;
  };
}
