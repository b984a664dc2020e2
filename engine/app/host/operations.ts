import type { OperationsApi } from "../../../shared/api/operations.ts";
import { projectOverview } from "./project-overview.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";

const SHOWN_TIMES = 5;

export const operationsApi: OperationsApi = {
  projectOverview,
  async nextTimes(settings, name) {
    const { checkSchedule } = await import("../schedules/check.ts");
    const { timesBetween, timesOf } = await import("../schedules/times.ts");
    const schedule = settings.schedules![name];
    checkSchedule(schedule, settings);
    return timesBetween(timesOf(schedule), Date.now(), Infinity, SHOWN_TIMES);
  },
  async checkForServer(settings) {
    const { checkForServer } = await import("../alerts/check-for-server.ts");
    checkForServer(settings, (_, message) => {
      throw new Error(message);
    });
  },
  alertMailSchema: async () => describeSettings((await import("../alerts/rules.ts")).alertMailSchema),
};
