// What the REST step sends, and which answers it takes.
import type { z } from "zod";
import type { Batch } from "../../../data/batch.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { encodingOf, encodingSetting } from "../../files/encoding.ts";
import type { HttpResponse } from "../answer.ts";
import { bodyText, isSuccess, refusalOf } from "../answer.ts";
import { apiSetting, checkApi, httpSettingsBesideApi, openApi } from "../api/session.ts";
import type { HttpRequest } from "../http.ts";
import type { Answer } from "../paging/page.ts";
import { isCounted, pagingSettings } from "../paging/settings.ts";
import { isSafeRead, planRequest, requestSettings } from "../row-request.ts";
import { givesItems, itemSettings } from "./settings.ts";

const advanced = true;
const withoutItems = { when: { rows: [null] } };
const { authentication, user, password, ...aboutHttp } = httpSettingsBesideApi;

export const restSettings = setting.object({
  connection: apiSetting,
  ...requestSettings,
  authentication,
  user,
  password,
  encoding: encodingSetting.meta({
    title: "Encoding of the body",
    advanced,
    description: "It is also that of an answer that names none.",
  }),
  ...pagingSettings,
  ...itemSettings,
  ...aboutHttp,
  onlyReads: setting
    .flag("The request only reads", {
      advanced,
      description: "For a search that is sent by POST. Previews and Detect then send it too, and it may be sent again.",
    })
    .default(false),
  answerField: setting.text("Field for the answer", { control: "new-field", ...withoutItems }).default("answer"),
  statusField: setting.newField("Field for its status").optional(),
  millisecondsField: setting.newField("Field for its milliseconds", { advanced }).optional(),
  headersField: setting.newField("Field for its headers, as JSON", { advanced }).optional(),
  failOn: setting
    .choice(
      "A row fails on",
      { errors: "Any status outside the 200s", unauthorized: "Status 401 only", nothing: "No status" },
      { advanced, ...withoutItems },
    )
    .default("errors"),
});

export type RestSettings = z.output<typeof restSettings>;

export const onlyReads = (given: RestSettings) => given.onlyReads || isSafeRead(given);

/** Counted pages are those of the items' list, unless another is named. */
export const withItemsCounted = (given: RestSettings): RestSettings =>
  isCounted(given) && given.format === "json" ? { ...given, pagePath: given.pagePath ?? given.rows } : given;

export async function planRequests(given: RestSettings, context: PlanContext) {
  checkApi(given.connection, context.environment);
  const requestFor = planRequest(given, context);
  const encoding = await encodingOf(given.encoding, context.environment);
  const isRead = given.paging !== "none" || givesItems(given);

  async function read(response: HttpResponse) {
    const fails =
      given.failOn === "errors" || isRead
        ? !isSuccess(response)
        : given.failOn === "unauthorized" && response.status === 401;
    if (fails) throw await refusalOf(response);
    const needsText = given.answerField !== "" || isRead;
    return { ...response, text: needsText ? await bodyText(response, given.answerEncoding, encoding.name) : "" };
  }
  function encoded(text: string): Uint8Array {
    if (!encoding.holds(Buffer.from(text)))
      throw new Error(`The body has characters that ${encoding.name} cannot hold`);
    return encoding.encode(Buffer.from(text));
  }

  return async function open(signal: AbortSignal) {
    const client = await openApi(given, context.environment, signal);
    return {
      requestFor(row: Batch): HttpRequest {
        const request = requestFor(row);
        return { ...request, url: client.address(request.url) };
      },
      /** Gives the function that sends a request, to its own address or to that of a later page. */
      sender(request: HttpRequest) {
        const body = typeof request.body === "string" ? encoded(request.body) : request.body;
        return async (url: string): Promise<Answer> => {
          const start = performance.now();
          const answer = await client.send(
            { ...request, body, url, chosenUrl: request.url, onlyReads: given.onlyReads },
            read,
          );
          return { ...answer, milliseconds: Math.round(performance.now() - start) };
        };
      },
      close: () => client.close(),
    };
  };
}
