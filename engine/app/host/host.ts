import type { Remote, TextChannel } from "../../../shared/channel.ts";
import { connectChannel, encoded } from "../../../shared/channel.ts";
import type { HostApi, HostEvents } from "../../../shared/host-api.ts";
import { messageOf } from "../../base/errors.ts";
import { articles } from "../reference/articles.ts";
import { redact } from "../../base/secrets.ts";
import type { HostContext } from "./context.ts";
import { designApi } from "./design.ts";
import { jobsApi } from "./jobs.ts";
import { migrationApi } from "./migration.ts";
import { operationsApi } from "./operations.ts";
import { passwordsApi } from "./passwords.ts";
import { Processes } from "./processes.ts";
import { repositoriesApi } from "./repositories.ts";
import { runsApi } from "./runs.ts";
import { stepTestsApi } from "./step-tests.ts";
import { workspaceApi } from "./workspace.ts";
import { setUpEngine } from "../set-up.ts";

export interface Host {
  api: HostApi;
  /** Serves a window until the returned function is called. Its runs go on without it. */
  attach(channel: TextChannel): () => void;
  close(): Promise<void>;
}

/** The one host of an Electron application or a `samovar ui`. */
export function createHost(): Host {
  setUpEngine();
  const windows = new Set<Remote<HostEvents>>();
  const closers: (() => void | Promise<void>)[] = [];
  const context: HostContext = {
    processes: new Processes(),
    emit(event, ...values) {
      for (const window of windows) window.$callEvent(event, ...(values as never)).catch(() => {});
    },
    onClose: (close) => void closers.push(close),
  };
  const design = designApi(context);
  const passwords = passwordsApi(context, design.forgetAnswers);
  const api: HostApi = {
    ...workspaceApi(context),
    ...design,
    ...passwords,
    ...runsApi(context),
    ...migrationApi(context, passwords),
    ...stepTestsApi(context),
    ...jobsApi,
    ...operationsApi,
    ...repositoriesApi(context),
    articles,
  };
  return {
    api,
    attach(channel) {
      const window = connectChannel<HostEvents>(encoded(channel), api, (error) => redact(messageOf(error)));
      windows.add(window);
      return () => {
        windows.delete(window);
        window.$close();
      };
    },
    async close() {
      await Promise.allSettled(closers.map(async (close) => close()));
      context.processes.close();
    },
  };
}
