import { waitingFor } from "../../../connectors/files/output-file.ts";
import { writeWhole } from "../../../connectors/files/write-whole.ts";
import type { HttpResponse } from "../../../connectors/network/answer.ts";
import {
  bodyBytes,
  bodyText,
  isSuccess,
  placeOf,
  refusalOf,
  withoutToken,
} from "../../../connectors/network/answer.ts";
import { apiSetting, checkApi, httpSettingsBesideApi, openApi } from "../../../connectors/network/api/session.ts";
import { httpMethods } from "../../../connectors/network/http.ts";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { stamped, stampSetting } from "../../common/files/placing.ts";
import { addToResultSetting, changeResultFiles } from "../../common/files/result-files.ts";

const withBody = { when: { method: ["POST", "PUT", "PATCH", "DELETE"] } };

export default defineEntry({
  label: "HTTP",
  icon: "globe",
  effects: true,
  help: "Sends a web request, and keeps the answer in a file or a variable. It fails unless the status is in the 200s, and then leaves the file as it was.",
  keywords: ["download", "rest", "api", "webhook", "url", "web service available"],
  settings: setting.object({
    connection: apiSetting,
    method: setting.choice("Method", httpMethods).default("GET"),
    url: setting.text("Address", { placeholder: "https://" }).min(1),
    query: setting
      .list(
        "Query",
        setting.object({
          name: setting.text("Name", { description: "What the server calls the parameter." }).min(1),
          value: setting.text("Value", { description: "Written as it is, without escapes." }).default(""),
        }),
        {
          description: "Added to the address, with any special characters escaped.",
        },
      )
      .default([]),
    headers: setting
      .list(
        "Headers",
        setting.object({
          name: setting.text("Name", { description: "Such as `Accept`." }).min(1),
          value: setting.text("Value", { description: "Such as `application/json`." }),
        }),
        { description: "Sent with the request." },
      )
      .default([]),
    body: setting.longText("Body", { ...withBody, description: "The text that is sent with the request." }).optional(),
    bodyFile: setting.file("Or a file to send", withBody).optional(),
    to: setting.outputFile("Save the answer as").optional(),
    variable: setting
      .text("Or in the variable", { description: "The name of a variable that gets the answer's text." })
      .optional(),
    ...httpSettingsBesideApi,
    append: setting
      .flag("Add to the file", { advanced: true, description: "Otherwise the answer replaces what the file holds." })
      .default(false),
    stamp: stampSetting,
    addToResult: addToResultSetting,
  }),
  setsVariables: true,
  check({ connection, body, bodyFile, to, variable, answerEncoding }, environment) {
    checkApi(connection, environment);
    if (body && bodyFile) throw new SettingError("bodyFile", "Send either a body or a file");
    if (answerEncoding && !variable)
      throw new SettingError("answerEncoding", "An encoding is only for an answer that is kept in a variable");
    if (to && variable) throw new SettingError("variable", "Keep the answer either in a file or in a variable");
  },
  caption: ({ method, url }) => `${method} ${url.replace(/^https?:\/\/([^/@]*@)?|\?.*/g, "")}`,
  async run(given, context) {
    const { environment, log } = context;
    const path = given.to && stamped(environment.path(given.to), given.stamp, context);
    const query = new URLSearchParams(given.query.map(({ name, value }): [string, string] => [name, value])).toString();
    const request = {
      method: given.method,
      url: query ? `${given.url.split("#")[0]}${given.url.includes("?") ? "&" : "?"}${query}` : given.url,
      headers: Object.fromEntries(given.headers.map(({ name, value }) => [name, value])),
      body:
        given.method === "GET" || given.method === "HEAD"
          ? undefined
          : given.bodyFile
            ? { file: environment.path(given.bodyFile) }
            : given.body,
    };
    async function read(response: HttpResponse): Promise<void> {
      if (!isSuccess(response)) throw await refusalOf(response);
      if (given.variable)
        environment.set(given.variable, withoutToken(await bodyText(response, given.answerEncoding), response));
      if (path)
        await writeWhole(path, (file) => file.writeAll(bodyBytes(response, given.to)), {
          append: given.append,
          ...waitingFor(path, context),
        });
      log.basic(`${placeOf(response.url)} answered ${response.status}`);
    }
    const client = await openApi(given, environment, context.signal);
    try {
      await client.send({ ...request, url: client.address(request.url) }, read);
    } finally {
      await client.close();
    }
    if (path && given.addToResult) changeResultFiles(context, [path]);
  },
  examples: [
    {
      title: "Download a file",
      server: "http",
      settings: {
        url: "http://${HOST}:${PORT}/rates.csv",
        to: "in/rates.csv",
        authentication: "basic",
        user: "ana",
        password: "${PASSWORD}",
      },
      files: { "server/rates.csv": "EUR,1.08" },
      writes: { "in/rates.csv": "EUR,1.08" },
    },
    {
      title: "An error leaves the old file",
      server: "http",
      settings: { url: "http://${HOST}:${PORT}/rates.csv", to: "rates.csv" },
      files: { "rates.csv": "old" },
      outcome: "failure",
      logs: "it answered 401 Unauthorized",
      writes: { "rates.csv": "old" },
    },
  ],
});
