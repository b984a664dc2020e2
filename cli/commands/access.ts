import { userInfo } from "node:os";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { Option } from "commander";
import { Access, randomSecret } from "../../engine/app/server/access.ts";
import { projectRoot } from "../../engine/app/server/project/project-root.ts";
import { openSqlite } from "../../engine/storage/server/sqlite.ts";
import type { ServerStore } from "../../engine/storage/server/store.ts";
import { openServerStore } from "../../engine/storage/server/store.ts";
import type { Role } from "../../shared/server-api.ts";
import { roles } from "../../shared/server-api.ts";
import { storeOf } from "../service.ts";

const roleFlag = (description: string) => new Option("--role <role>", description).choices(roles);

/** It works beside a server that is running, which sees the change at once. */
async function withStore(project: string, work: (store: ServerStore) => Promise<void>): Promise<void> {
  const address = /^postgres(ql)?:/.test(project) ? project : storeOf(undefined);
  const sql =
    address === undefined
      ? openSqlite(projectRoot(project))
      : await (await import("../../engine/storage/server/postgres.ts")).openPostgres(address);
  await openServerStore(sql)
    .then(work)
    .finally(() => sql.close());
}

const change = (project: string, action: string, subject: string, work: (access: Access) => Promise<void>) =>
  withStore(project, async (store) => {
    await work(new Access(store));
    await store.audit.insert({ at: Date.now(), user: userInfo().username, address: "command line", action, subject });
  });

async function setUser(
  project: string,
  name: string,
  flags: { role?: Role; reset?: boolean; passwordStdin?: boolean },
) {
  const given = flags.passwordStdin ? (await text(process.stdin)).replace(/\r?\n$/, "") : undefined;
  await change(project, "set user", `${name} ${flags.role ?? ""}`.trim(), async (access) => {
    const isNew = !(await access.users()).some((user) => user.name === name);
    const made = given === undefined && (isNew || flags.reset) ? randomSecret() : undefined;
    await access.putUser(name, { role: flags.role, password: given ?? made });
    if (made) console.log(made);
  });
}

export default function define(program: Command): void {
  const access = program
    .command("access")
    .description("say who may use a project's server; for a cluster, give the store's address as the project");
  access
    .command("list <project>")
    .description("list the users and tokens")
    .action((project: string) =>
      withStore(project, async ({ users, tokens }) => {
        for (const { name, role } of await users.select("ORDER BY name"))
          console.log(`user   ${role.padEnd(8)}  ${name}`);
        for (const { name, role } of await tokens.select("ORDER BY name"))
          console.log(`token  ${role.padEnd(8)}  ${name}`);
      }),
    );
  access
    .command("user <project> <name>")
    .description("add a user and print a password, or change one")
    .addOption(roleFlag("what the user may do (default for a new one: viewer)"))
    .option("--reset", "print a new password")
    .addOption(new Option("--password-stdin", "take the password from standard input").conflicts("reset"))
    .action(setUser);
  access
    .command("remove <project> <name>")
    .description("remove a user")
    .action((project: string, name: string) => change(project, "remove user", name, (all) => all.removeUser(name)));
  access
    .command("token <project> <name>")
    .description("make an API token, and print it this once")
    .addOption(roleFlag("what the token may do").default("viewer"))
    .action((project: string, name: string, { role }: { role: Role }) =>
      change(project, "add token", `${name} ${role}`, async (all) => console.log(await all.addToken(name, role))),
    );
  access
    .command("revoke <project> <name>")
    .description("revoke a token")
    .action((project: string, name: string) => change(project, "revoke token", name, (all) => all.revokeToken(name)));
}
