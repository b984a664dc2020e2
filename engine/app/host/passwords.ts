import type { Draft } from "../../../shared/api/design.ts";
import type { PasswordsApi, PasswordStore } from "../../../shared/api/passwords.ts";
import type { Accounts } from "../../base/keychain.ts";
import { findPassword, hasKeychain, keepPassword, readPassword, variableAccounts } from "../../base/keychain.ts";
import { demandTrust } from "../../storage/user/trust.ts";
import type { HostContext } from "./context.ts";
import type { ServiceWork } from "./processes.ts";
import type connectionService from "./services/connection.ts";

type Service = ReturnType<typeof connectionService>;

/** `forgetAnswers` drops what servers said under the earlier password. */
export function passwordsApi({ processes }: HostContext, forgetAnswers: () => Promise<void>): PasswordsApi {
  async function apart<Result>(draft: Draft, work: ServiceWork<Service, Result>): Promise<Result> {
    demandTrust(draft.file);
    return processes.once("connection", work);
  }
  async function keep(accounts: Accounts, password: string): Promise<PasswordStore> {
    const store = await keepPassword(accounts, password);
    processes.shareHeldPasswords();
    await forgetAnswers();
    return store;
  }
  const passwordStore = async () => ((await hasKeychain()) ? "keychain" : "session");

  return {
    passwordStore,
    async passwordState(draft, edited, earlier) {
      const { source, variable, isGivenElsewhere } = await apart(draft, (service) =>
        service.passwordPlace(draft, edited, earlier),
      );
      return { kept: (await findPassword(source))?.store, store: await passwordStore(), variable, isGivenElsewhere };
    },
    async keepPassword(draft, edited, typed, earlier) {
      const place = await apart(draft, (service) => service.passwordPlace(draft, edited, earlier));
      if (typed && place.isGivenElsewhere) {
        throw new Error(`${edited.connection.password} gets its value elsewhere, so this password would not be used`);
      }
      const password =
        typed ?? (place.source.own === place.accounts.own ? undefined : await readPassword(place.source));
      return password === undefined ? undefined : keep(place.accounts, password);
    },
    testConnection: (draft, ...rest) => apart(draft, (service) => service.test(draft, ...rest)),
    keepPasswordVariable: (project, variable, value) => keep(variableAccounts({ project, variable }), value),
  };
}
