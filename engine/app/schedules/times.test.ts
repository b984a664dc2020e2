import fc from "fast-check";
import { expect, test } from "vitest";
import { lastTime, timesBetween, timesOf, timeVariables } from "./times.ts";

const LISBON = "Europe/Lisbon";

const next = (cron: string, zone: string, after: string, count: number) =>
  timesBetween(timesOf({ cron, zone }), Date.parse(after), Infinity, count)
    .map((time) => new Date(time).toISOString().slice(5, 16))
    .join(" ");

test.each([
  ["30 1 * * *", LISBON, "2027-03-27T00:00Z", "03-27T01:30 03-28T01:00 03-29T00:30"],
  ["15,45 1,2 * * *", LISBON, "2027-03-28T00:00Z", "03-28T01:00 03-28T01:15 03-28T01:45 03-29T00:15"],
  ["0 */2 * * *", "Europe/Berlin", "2027-03-27T22:30Z", "03-27T23:00 03-28T01:00 03-28T02:00"],
  ["30 23 * * *", "America/Nuuk", "2024-03-30T12:00Z", "03-31T01:00 04-01T00:30"],
  ["15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00Z", "10-02T15:30 10-03T15:15"],
])("a time that the clocks skip runs once, just after: %s in %s", (cron, zone, after, times) =>
  expect(next(cron, zone, after, times.split(" ").length)).toBe(times),
);

test.each([
  ["30 1 * * *", "2027-10-31T00:00Z", "10-31T00:30 11-01T01:30"],
  ["30 1 * * *", "2027-10-31T01:10Z", "11-01T01:30"],
  ["*/30 1-2 * * *", "2027-10-30T23:00Z", "10-31T00:00 10-31T00:30 10-31T02:00 10-31T02:30"],
])("a time that the clocks repeat runs once: %s after %s", (cron, after, times) =>
  expect(next(cron, LISBON, after, times.split(" ").length)).toBe(times),
);

test("what runs in every hour keeps its pace through both changes", () => {
  for (const start of ["2027-03-27T23:00Z", "2027-10-30T22:00Z"].map(Date.parse)) {
    const times = timesBetween(timesOf({ cron: "*/20 * * * *", zone: LISBON }), start, Infinity, 15);
    expect(times).toEqual(times.map((_, index) => start + (index + 1) * 1_200_000));
  }
});

test("a restart at any moment finds the same times", () => {
  const crons = ["30 1 * * *", "*/20 0-3 * * *", "10 * * * *", "0 * 1 * *", "0 2 * * SUN"];
  const starts = ["2027-03-27T20:00Z", "2027-10-30T20:00Z"].map(Date.parse);
  fc.assert(
    fc.property(fc.constantFrom(...crons), fc.constantFrom(...starts), fc.nat(36e6), (cron, start, offset) => {
      const times = timesOf({ cron, zone: LISBON });
      const all = timesBetween(times, start, Infinity, 30);
      expect(times(start + offset)).toBe(all.find((time) => time > start + offset));
      expect(lastTime(times, all[20] + 1)).toBe(all[20]);
    }),
  );
});

test("a run is told its time, and the day in the schedule's zone", () =>
  expect(timeVariables(Date.parse("2027-06-30T23:30:00Z"), LISBON)).toEqual({
    SCHEDULED_TIME: "2027-06-30T23:30:00Z",
    SCHEDULED_DATE: "2027-07-01",
    SCHEDULED_LOCAL_TIME: "2027-07-01 00:30:00",
  }));

test.each(["61 * * * *", "* * * *", "2027-01-01T10:00:00", ""])("%j is no pattern", (cron) =>
  expect(() => timesOf({ cron })).toThrow("is not a cron pattern"),
);
