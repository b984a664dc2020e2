import { dirname } from "node:path";
import { isAddress } from "../../../shared/addresses.ts";
import type { DatabaseApi, DesignApi, Draft } from "../../../shared/api/design.ts";
import type { Remote } from "../../../shared/channel.ts";
import { connectionTypes } from "../../connectors/connections/connection-types.ts";
import { conversionPresets } from "../../data/masks/presets.ts";
import { analyseDraft, environmentOf } from "../design/analyse.ts";
import { calledFlow, loadCalled } from "../design/called-flows.ts";
import { extraction } from "../design/extraction/service.ts";
import { renameFields } from "../design/renaming/fields.ts";
import { renameInTests } from "../../storage/step-tests/follow-renames.ts";
import { locate, readStored } from "../../storage/repositories/locate.ts";
import { sampleMasks, tryRegex, whatIsAt } from "../design/try-out.ts";
import { expressionFunctions } from "../../compute/expression/reference.ts";
import { checkpointSettings } from "../../storage/checkpoints/settings.ts";
import { loggingSettings } from "../../sdk/logging-settings.ts";
import { neverLook } from "../../runtime/planning/plan-step.ts";
import { scriptFunctions } from "../../compute/script/reference.ts";
import { loadPlugins } from "../plugins/load.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import { stepTypes } from "../../sdk/catalog.ts";
import { commonestFirst } from "../../sdk/commonest.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import { pathForFlow } from "./browse.ts";
import type { HostContext } from "./context.ts";
import { keptService } from "./kept-service.ts";
import { previews } from "./previews.ts";
import type designService from "./services/design.ts";
import { demandTrust, isTrusted } from "../../storage/user/trust.ts";
import { isNativeFlow } from "../../../shared/flow-files.ts";
import { findChild } from "../../storage/repositories/called-flow.ts";
import { openTemplate } from "../../runtime/nesting/injection.ts";

type DesignService = ReturnType<typeof designService>;

async function pluginsFor(file?: string): Promise<string[]> {
  const project = file === undefined ? undefined : await findProject(dirname(file)).catch(() => undefined);
  return (await loadPlugins(project)).loaded;
}

export function designApi(context: HostContext): DesignApi {
  const analysisOutdated = () => context.emit("analysisOutdated");
  const designer = keptService<DesignService>(context.processes, "design", { analysisOutdated });
  const previewing = previews(context);

  const analyse = (draft: Draft) =>
    isTrusted(draft.file) ? designer.get().analyse(draft) : analyseDraft(draft, () => neverLook);

  const extractor = (draft: Draft) => (isTrusted(draft.file) ? designer.get() : extraction(() => neverLook));

  async function forgetAnswers() {
    await Promise.all([designer.peek()?.forget(), previewing.forget()]);
    analysisOutdated();
  }

  /** Work that may take long gets a process of its own, so that it holds up neither analyses nor previews. */
  async function apart<Service extends object, Result>(
    name: string,
    draft: Draft,
    work: (service: Remote<Service>) => Promise<Result>,
  ): Promise<Result> {
    demandTrust(draft.file);
    return context.processes.once(name, work);
  }
  const onDatabase = <Result>(draft: Draft, work: (service: Remote<DatabaseApi>) => Promise<Result>) =>
    apart("database", draft, work);

  function onRows(draft: Draft) {
    demandTrust(draft.file);
    return previewing.service();
  }

  return {
    ...previewing.api,
    async transformRows(draft, place, action) {
      const change = await onRows(draft).changeFor(place.table, action);
      return designer.get().transformFlow(draft, place, action, change);
    },
    tryRetype: async (draft, ...rest) => onRows(draft).tryRetype(draft, ...rest),
    proposeFormulas: async (draft, ...rest) => onRows(draft).proposeFormulas(draft, ...rest),
    adviseStep: async (draft, ...rest) => onRows(draft).adviseStep(draft, ...rest),
    stepTypes: async (file) => commonestFirst(await stepTypes(await pluginsFor(file))),
    connectionTypes: async (file) => connectionTypes(await pluginsFor(file)),
    analyse,
    forgetAnswers,
    reference: async () => ({
      expressionFunctions,
      scriptFunctions,
      loggingSchema: describeSettings(loggingSettings),
      checkpointSchema: describeSettings(checkpointSettings),
      conversionPresets: Object.fromEntries([...conversionPresets].map(([name, { rules }]) => [name, rules])),
    }),
    renameFields: async (draft, step, changes) =>
      isTrusted(draft.file)
        ? designer.get().renameFields(draft, step, changes)
        : renameFields(draft.flow, step, changes, { environment: await environmentOf(draft), ask: neverLook }),
    extractSteps: (draft, ...rest) => extractor(draft).extractSteps(draft, ...rest),
    inlineStep: (draft, step) => extractor(draft).inlineStep(draft, step),
    renameParameters: (draft, names) => designer.get().renameParameters(draft, names),
    async renameInTests(file, renames) {
      if (locate(file).repository.kind === "folder") await renameInTests(file, renames);
    },
    runStepAction: (draft, step, action) =>
      apart("design", draft, (service: Remote<DesignService>) => service.runStepAction(draft, step, action)),
    async describePath(draft, text) {
      const environment = await environmentOf(draft);
      const path = environment.path(environment.expand(text));
      // An address is not looked at while it is being typed.
      if (isAddress(path)) return { path };
      const shown = await pathForFlow(draft.file, path);
      if (!isTrusted(draft.file)) return { path: shown };
      // A SQLite repository holds its flows itself.
      const isStored = environment.data.project?.repository !== undefined && isNativeFlow(path);
      if (!isStored) return { path: shown, found: whatIsAt(path) };
      const stored = await readStored(await findChild(environment, environment.expand(text)));
      return { path: shown, found: stored?.bytes.length ?? "nothing" };
    },
    listParameters: async (draft, file) => (await calledFlow(await environmentOf(draft), file)).parameters,
    listTemplateSteps: async (draft, file, byKeys) =>
      (await openTemplate(await loadCalled(await environmentOf(draft), file), byKeys)).targets,
    async listServerFolder(draft, base, path) {
      demandTrust(draft.file);
      return designer.get().listServerFolder(draft, base, path);
    },
    listSheets: (draft, file) =>
      apart("design", draft, (service: Remote<DesignService>) => service.listSheets(draft, file)),
    sampleMasks: async (field, masks, value) => sampleMasks(field, masks, value),
    tryRegex: async (pattern, texts) => tryRegex(pattern, texts),
    listTables: (draft, ...rest) => onDatabase(draft, (service) => service.listTables(draft, ...rest)),
    listColumns: (draft, ...rest) => onDatabase(draft, (service) => service.listColumns(draft, ...rest)),
    listRecordPaths: (draft, ...rest) => onDatabase(draft, (service) => service.listRecordPaths(draft, ...rest)),
    previewTable: (draft, ...rest) => onDatabase(draft, (service) => service.previewTable(draft, ...rest)),
    tableQuery: (draft, ...rest) => onDatabase(draft, (service) => service.tableQuery(draft, ...rest)),
    listState: (draft) => onDatabase(draft, (service) => service.listState(draft)),
    changeState: (draft, change) => onDatabase(draft, (service) => service.changeState(draft, change)),
    runSql: (draft, statement) =>
      onDatabase(draft, (service) => service.runSql(draft, statement)).finally(forgetAnswers),
  };
}
