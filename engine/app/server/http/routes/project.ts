import { z } from "zod";
import { flowViewSchema, projectStateSchema } from "../../../../../shared/server-api.ts";
import { storableInputs } from "../../../../sdk/environment/stored-inputs.ts";
import { Refusal } from "../../refusal.ts";
import type { App, RouteContext } from "../context.ts";

const tags = ["Project"];
const config = { role: "viewer" } as const;

export default function routes(app: App, { project, runs, versions, problems }: RouteContext): void {
  app.get(
    "/api/project",
    { config, schema: { tags, summary: "The project's flows and problems", response: { 200: projectStateSchema } } },
    async () => {
      await project.refresh();
      return { ...project.state, problems: problems() };
    },
  );

  app.get(
    "/api/flow",
    {
      config,
      schema: {
        tags,
        summary: "A flow's name and parameters",
        querystring: z.strictObject({ path: z.string() }),
        response: { 200: flowViewSchema },
      },
    },
    async ({ query }) => {
      const flow = await runs.flow(query.path);
      if (flow.problem) throw new Refusal(409, flow.problem);
      const declared = Object.entries(flow.parameters);
      const defaults = Object.fromEntries(declared.map(([name, parameter]) => [name, parameter.default ?? ""]));
      const { parameters: safe = {} } = storableInputs({ parameters: defaults }, flow.passwords);
      const shown = declared.map(([name, each]) => [name, name in safe ? each : { description: each.description }]);
      return { ...flow, parameters: Object.fromEntries(shown) };
    },
  );

  app.get(
    "/api/versions/:version",
    {
      config,
      schema: {
        tags,
        summary: "The SHA-256 of each file in a version of the project",
        params: z.object({ version: z.string().min(1) }),
        response: { 200: z.record(z.string(), z.string()) },
      },
    },
    async ({ params }) => {
      const manifest = await versions.manifest(params.version);
      if (!manifest) throw new Refusal(404, "There is no such version");
      return Object.fromEntries(Object.entries(manifest).map(([path, { hash }]) => [path, hash]));
    },
  );
}
