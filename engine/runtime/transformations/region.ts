import { MAIN, REJECTED } from "../../../shared/flow.ts";
import type { Execution } from "./execution.ts";
import type { HopQueue } from "./hop-queue.ts";
import { writtenPorts } from "./row-router.ts";
import type { Scheduler } from "../steps/scheduler.ts";
import type { StepTask } from "./step-task.ts";
import type { Route, StepToPlan, ThreadStep } from "../threads/protocol.ts";
import { isPure, prepares } from "../../sdk/plan-traits.ts";

/** The steps that threads take on with a source, and the hops that they thereby bypass. */
export interface Region {
  tasks: StepTask[];
  steps: ThreadStep[];
  inside: Set<HopQueue>;
}

/**
 * Waits for a step to open and read its side inputs. If those wait for the source, the step is left out of the region.
 */
async function sideInputsFor(task: StepTask, scheduler: Scheduler): Promise<Pick<ThreadStep, "shared"> | undefined> {
  let givenUp = false;
  await scheduler.until(
    () => task.gathered || givenUp,
    task.watchers,
    () => {
      givenUp = true;
      scheduler.wake(task.watchers);
      return true;
    },
  );
  if (!task.gathered) return undefined;
  const { runner } = task.instances[0].copy;
  if (!runner.share) return task.sideBatches && {};
  const shared = runner.share();
  return shared === undefined ? undefined : { shared };
}

const isOnlyInput = (queue: HopQueue, { inputs }: StepTask) =>
  queue.link.input === MAIN && inputs.every((other) => other === queue || other.link.input !== MAIN);

/** A sink passes its rows on, so it needs them if anything follows it or looks at it. */
export const keepsRows = ({ plan, router }: StepTask) =>
  !(prepares(plan) && plan.preparedOnly) ||
  (plan.kind === "sink" && (router.tap !== undefined || router.queues.length > 0));

const toPlan = ({ step, inputFields, answers }: StepToPlan): StepToPlan => ({ step, inputFields, answers });

type Role = Pick<ThreadStep, "routes" | "keepsRows" | "shared">;

export function threadStep(task: StepTask, role: Role): ThreadStep {
  const { planned, agreed } = task;
  const earlySink = task.earlySink && toPlan(task.earlySink);
  const sideBatches = role.routes ? (task.sideBatches ?? []) : [];
  return { ...toPlan(planned), outputs: planned.outputs, earlySink, agreed, sideBatches, ...role };
}

/** Follows the source's hops through stateless steps, up to and including the `prepare` of the steps beyond. */
export async function findRegion(source: StepTask, { tasks, scheduler, load, options }: Execution) {
  const region: Region = { tasks: [], steps: [], inside: new Set() };
  const add = (task: StepTask, role: Role) => {
    region.tasks.push(task);
    region.steps.push(threadStep(task, role));
  };

  async function include(task: StepTask, sides?: Role): Promise<void> {
    const written = writtenPorts(task.planned);
    const emptyRoute = (port: string): Route => ({
      next: [],
      send: task.router.tap?.rows !== undefined,
      written: written.has(port),
    });
    const { queues } = task.router;
    // A limit, and a load that has resumed, decide on the main thread whether rejected rows go on.
    const sendsRejected = !load && !task.planned.step.errorLimit && !options.log.keeps("row");
    const followed = queues.filter(({ link }) => sendsRejected || link.output !== REJECTED);
    const ports = [
      ...task.planned.outputs.map(({ name }) => name).filter((name) => name !== REJECTED),
      ...followed.map(({ link }) => link.output),
    ];
    const routes = Object.fromEntries(ports.map((name) => [name, emptyRoute(name)]));
    add(task, { routes, ...sides });
    for (const queue of followed) {
      const next = tasks.get(queue.link.to)!;
      const route = routes[queue.link.output];
      const dealt =
        task.planned.step.roundRobin && queues.filter(({ link }) => link.output === queue.link.output).length > 1;
      const follows = !dealt && isOnlyInput(queue, next) && !next.planned.step.waitFor?.length;
      const pure = isPure(next.plan) || (next.plan.kind === "ordered" && next.plan.mayShare);
      const nextSides = follows && pure && (await sideInputsFor(next, scheduler));
      if (nextSides) await include(next, nextSides);
      else if (follows && prepares(next.plan)) add(next, { keepsRows: keepsRows(next) });
      else {
        route.send = true;
        continue;
      }
      route.next.push(next.name);
      region.inside.add(queue);
    }
  }

  await include(source);
  return region;
}
