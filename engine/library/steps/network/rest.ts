import { MAIN } from "../../../../shared/flow.ts";
import { Batch } from "../../../data/batch.ts";
import { messageOf } from "../../../base/errors.ts";
import { encodingOf, encodingSetting } from "../../../connectors/files/encoding.ts";
import type { HttpResponse } from "../../../connectors/network/answer.ts";
import { bodyText, isSuccess, refusalOf } from "../../../connectors/network/answer.ts";
import { httpSettings, openHttp } from "../../../connectors/network/http.ts";
import { pager } from "../../../connectors/network/paging/pages.ts";
import { checkPaging, pagingSettings } from "../../../connectors/network/paging/settings.ts";
import { isSafeRead, planRequest, requestSettings } from "../../../connectors/network/row-request.ts";
import { failureOf, namedFields } from "../../../sdk/row-by-row.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";
import { remediesFor } from "../../../connectors/network/doubts.ts";

const advanced = true;
const PREVIEW_PAGES = 5;

export default defineStep({
  label: "REST",
  icon: "globe",
  help: "Sends a web request for each row, or one if no hop arrives, and gives a row for each page of the answer. Use copies for several requests at a time. A preview sends only GET, HEAD and OPTIONS.",
  keywords: ["rest client", "http client", "http post", "api", "web service", "url", "pagination"],
  settings: setting.object({
    ...requestSettings,
    ...pagingSettings,
    ...httpSettings,
    answerField: setting.text("Field for the answer", { control: "new-field" }).default("answer"),
    statusField: setting.newField("Field for its status").optional(),
    millisecondsField: setting.newField("Field for its milliseconds", { advanced }).optional(),
    headersField: setting.newField("Field for its headers, as JSON", { advanced }).optional(),
    failOn: setting
      .choice(
        "A row fails on",
        { errors: "Any status outside the 200s", unauthorized: "Status 401 only", nothing: "No status" },
        { advanced },
      )
      .default("errors"),
    encoding: encodingSetting.meta({
      title: "Encoding",
      advanced,
      description: "Of the body, and of an answer that names none.",
    }),
  }),
  inputs: [{ name: MAIN, optional: true }],
  caption: ({ method, methodField, url = "", urlField }) =>
    `${methodField ?? method} ${urlField ?? url.replace(/^https?:\/\/([^/@]*@)?|\?.*/g, "")}`,
  remedies: (_, failures) => remediesFor(failures),
  async plan(given, context) {
    checkPaging(given);
    const requestFor = planRequest(given, context);
    const encoding = await encodingOf(given.encoding, context.environment);
    const paging = context.preview
      ? { ...given, mostPages: Math.min(PREVIEW_PAGES, given.mostPages ?? Infinity) }
      : given;
    const added = namedFields(given, {
      answerField: "text",
      statusField: "integer",
      millisecondsField: "integer",
      headersField: "text",
    });
    const isSource = !context.inputs[MAIN];

    async function read(response: HttpResponse) {
      const { status } = response;
      const fails =
        given.failOn === "errors" || given.paging !== "none"
          ? !isSuccess(response)
          : given.failOn === "unauthorized" && status === 401;
      if (fails) throw await refusalOf(response);
      const needsText = given.answerField !== "" || given.paging !== "none";
      return { ...response, text: needsText ? await bodyText(response, given.answerEncoding, encoding.name) : "" };
    }
    function encoded(text: string): Uint8Array {
      if (!encoding.holds(Buffer.from(text)))
        throw new Error(`The body has characters that ${encoding.name} cannot hold`);
      return encoding.encode(Buffer.from(text));
    }

    return {
      kind: isSource ? "source" : "ordered",
      rows: "expands",
      fields: [...context.input, ...added.fields],
      effects: !isSafeRead(given),
      independentRows: true,
      copies: !isSource,
      mostRows: 1,
      async open(run) {
        const client = await openHttp(given, context.environment, run.signal);
        const answersFrom = pager(paging, (message) => run.log.warn(message));
        async function* pagesFor(row: Batch) {
          const request = requestFor(row);
          const body = typeof request.body === "string" ? encoded(request.body) : request.body;
          async function send(url: string) {
            const start = performance.now();
            const answer = await client.send({ ...request, body, url, chosenUrl: request.url }, read);
            run.count(isSafeRead(given) ? "input" : "output", 1);
            return { ...answer, milliseconds: Math.round(performance.now() - start) };
          }
          for await (const page of answersFrom(request.url, send)) {
            yield added.columns({
              answerField: page.text,
              statusField: page.status,
              millisecondsField: page.milliseconds,
              headersField: given.headersField ? JSON.stringify(page.speltHeaders) : null,
            });
          }
        }
        return {
          async *read() {
            if (!isSource) return;
            let origin = run.source();
            for await (const columns of pagesFor(Batch.of([], Float64Array.of(origin))))
              yield Batch.of(columns, Float64Array.of(++origin));
          },
          async *process(row, reject) {
            let pages = 0;
            try {
              for await (const columns of pagesFor(row)) {
                pages++;
                yield row.append(columns);
              }
              if (pages === 0) run.dropped(1);
            } catch (error) {
              // Its earlier pages have gone on, so the row cannot be set aside as if nothing had come of it.
              if (pages > 0) throw new Error(`At page ${pages + 1}: ${messageOf(error)}`, { cause: error });
              reject(0, failureOf(error, "REQUEST_FAILED", "made a request that failed", run.signal));
            }
          },
          close: () => client.close(),
        };
      },
    };
  },
  examples: [
    {
      title: "Look each row up",
      server: "http",
      settings: {
        url: "http://${HOST}:${PORT}/rates/{code}.json",
        parameters: [{ name: "code", in: "path", field: "currency" }],
        authentication: "basic",
        user: "ana",
        password: "${PASSWORD}",
      },
      files: { "server/rates/EUR.json": '{"rate": 1.08}' },
      input: { fields: { currency: "text" }, rows: [["EUR"]] },
      output: { fields: { currency: "text", answer: "text" }, rows: [["EUR", '{"rate": 1.08}']] },
    },
  ],
});
