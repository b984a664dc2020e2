// The board's way to its server. Addresses are relative, so that a proxy may put it under any path.
import { create } from "zustand";
import type { BoardApi } from "../shared/api/board.ts";
import { decodeMessage } from "../shared/codec.ts";
import type { Caller } from "../shared/server-api.ts";

/** This page is a server's board, where no flow is edited and no file is written. */
export const onBoard = import.meta.env.MODE === "board";

/** `caller` is null once the server has asked for a sign-in, and missing until it has answered. */
export const useSession = create<{ caller?: Caller | null }>(() => ({}));

async function send(method: string, path: string, body: unknown): Promise<string> {
  const sent = body !== undefined && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { method, ...sent }).catch(() => {
    throw new Error("The server does not answer");
  });
  if (response.ok) return response.text();
  if (response.status === 401) useSession.setState({ caller: null });
  const isJson = response.headers.get("Content-Type")?.includes("json");
  throw new Error(isJson ? (await response.json()).error : `The server answered with status ${response.status}`);
}

/** A call of the JSON API, as in `request("GET", "runs")`. */
export const request = async <Answer>(method: string, path: string, body?: unknown) =>
  JSON.parse(await send(method, `api/${path}`, body)) as Answer;

export const board = new Proxy({} as BoardApi, {
  get:
    (_, name: string) =>
    async (...values: unknown[]) =>
      decodeMessage(await send("POST", `board/${name}`, values)),
});
