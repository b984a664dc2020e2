import { errorCode, messageOf } from "../../base/errors.ts";
import { setting } from "../../sdk/settings.ts";

export const silenceSetting = setting
  .number("Give up after seconds of silence", {
    advanced: true,
    description: "How long the server may send nothing before the attempt fails.",
  })
  .positive()
  .max(86_400)
  .default(60);

const causes: Record<string, string> = {
  ECONNREFUSED: "nothing listens there",
  ENOTFOUND: "there is no host of that name",
  EAI_AGAIN: "its name could not be looked up",
  ECONNRESET: "it broke off the connection",
  UND_ERR_SOCKET: "it broke off the connection",
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: "it broke off the connection",
  UND_ERR_CONNECT_TIMEOUT: "it did not answer in time",
  UND_ERR_HEADERS_TIMEOUT: "it did not answer in time",
  UND_ERR_BODY_TIMEOUT: "it stopped in the middle of its answer",
};

/** Whether an error comes from the network, and so may pass. */
export const isNetworkError = (error: unknown) => Object.hasOwn(causes, errorCode(error) ?? "");

/** An error that names the server, and says in plain words what went wrong with it. */
export const serverError = (server: string, error: unknown) =>
  new Error(`${server}: ${causes[errorCode(error) ?? ""] ?? messageOf(error)}`, { cause: error });
