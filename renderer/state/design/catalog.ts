import { useCallback } from "react";
import { create } from "zustand";
import type { Draft } from "../../../shared/api/design.ts";
import { currentDraft, onSurroundings } from "./draft.ts";
import { useTrusted } from "../flows/store.ts";
import { host } from "../../host.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";

/** A name that is still being typed is not looked up. */
const PAUSE_MILLISECONDS = 200;

const useAsked = create(() => ({ asked: new Map<string, Promise<unknown>>() }));

onSurroundings(() => useAsked.setState({ asked: new Map() }));

/** Asks a database once for all the controls that want to know, and says why while there is no answer. */
function useCatalog<Answer>(names: string[], look: (draft: Draft, ...names: string[]) => Promise<Answer>) {
  const trusted = useTrusted();
  const asked = useAsked((state) => state.asked);
  const wanted = JSON.stringify(names);
  const ask = useCallback(() => {
    const draft = currentDraft();
    const key = JSON.stringify([wanted, draft.flow.connections, draft.flow.parameters]);
    if (!asked.has(key)) asked.set(key, look(draft, ...JSON.parse(wanted)));
    return asked.get(key) as Promise<Answer>;
  }, [asked, wanted, look]);
  const state = useAnswer(trusted && names.every(Boolean) ? ask : undefined, PAUSE_MILLISECONDS);
  const waiting = state.pending && !state.answer ? "Asking the database…" : undefined;
  return { ...state, note: trusted ? (waiting ?? state.error) : "The database is asked once the project is trusted" };
}

const listTables = (draft: Draft, connection: string) => host.listTables(draft, connection);
const listColumns = (draft: Draft, connection: string, table: string) => host.listColumns(draft, connection, table);
const listPaths = (draft: Draft, connection: string, table: string) => host.listRecordPaths(draft, connection, table);

export const useRecordPaths = (connection: string, table: string) => useCatalog([connection, table], listPaths);

export const useTables = (connection: string) => useCatalog([connection], listTables);

export const useColumns = (connection: string, table: string) => useCatalog([connection, table], listColumns);
