import { create } from "zustand";
import type { SqlStatement } from "../../../shared/api/design.ts";

export type DialogRequest =
  | { kind: "connection"; name?: string; family?: string; onSaved?(name: string): void }
  | { kind: "explorer"; connection: string; table?: string }
  | { kind: "sql"; statement: SqlStatement; message?: string }
  | { kind: "environments" }
  | { kind: "run" };

/** Forms open these dialogs, and the dialogs hold forms, so they meet here and not by importing each other. */
export const useOpenDialogs = create<{ open: DialogRequest[] }>(() => ({ open: [] }));

export const openDialog = (request: DialogRequest) =>
  useOpenDialogs.setState(({ open }) => ({ open: [...open.filter(({ kind }) => kind !== request.kind), request] }));

export const closeDialog = (request: DialogRequest) =>
  useOpenDialogs.setState(({ open }) => ({ open: open.filter((each) => each !== request) }));
