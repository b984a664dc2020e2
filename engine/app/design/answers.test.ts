import { once } from "node:events";
import { expect, test } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { Answers } from "./answers.ts";

test("an answer that was cut off by stopping its preview is asked for again, and one that came is kept", async () => {
  const answers = new Answers();
  const question = { step: { name: "Read", type: "dummy", settings: {} }, inputs: [], index: 0 };
  async function askAndStop(look) {
    const stop = new AbortController();
    const environment = createEnvironment({ flow: emptyFlow("transformation", "a"), file: "/a.transform.yaml" });
    environment.ownRun = { signal: stop.signal };
    const answer = await answers
      .asker(environment)(question, () => look(stop))
      .catch(({ message }) => message);
    stop.abort();
    return answer;
  }
  async function cutOff(stop) {
    setImmediate(() => stop.abort());
    await once(stop.signal, "abort");
    throw new Error("closed");
  }
  expect(await askAndStop(cutOff)).toBe("closed");
  expect(await askAndStop(() => "fields")).toBe("fields");
  expect(await askAndStop(() => "asked again")).toBe("fields");
});
