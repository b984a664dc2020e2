import type { Caller } from "../../shared/server-api.ts";
import { mayActAs } from "../../shared/server-api.ts";
import { Button, toast } from "../controls/basics/index.ts";
import { request, useSession } from "../server.ts";
import { showFormDialog, Text, useSubmit } from "./form.tsx";

export const useMayOperate = () => useSession(({ caller }) => mayActAs(caller?.role ?? "viewer", "operator"));

/** A new page forgets the rows and logs that this one has seen. */
export async function signOut(): Promise<void> {
  await request("DELETE", "session");
  location.reload();
}

export const changePassword = () =>
  showFormDialog({
    title: "Change your password",
    button: "Change",
    fields: (
      <>
        <Text name="current" label="Current password" type="password" autoComplete="current-password" required />
        <Text name="password" label="New password" type="password" autoComplete="new-password" required />
      </>
    ),
    async submit(values) {
      await request("PUT", "session/password", values);
      toast("Your password is changed. Sign in with the new one");
      useSession.setState({ caller: null });
    },
  });

export function SignIn() {
  const { onSubmit, busy, problem } = useSubmit(async (values) =>
    useSession.setState({ caller: await request<Caller>("POST", "session", values) }),
  );
  return (
    <main className="sign-in">
      <form className="question" onSubmit={onSubmit}>
        <span className="logo" />
        <h1>Sign in to Samovar</h1>
        <Text name="name" label="Name" autoComplete="username" autoCapitalize="none" autoFocus required />
        <Text name="password" label="Password" type="password" autoComplete="current-password" required />
        {problem}
        <Button type="submit" variant="primary" disabled={busy}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
