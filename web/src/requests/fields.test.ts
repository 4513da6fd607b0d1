import { afterEach, expect, test, vi } from "vitest";
import type { Question } from "../api/generated";
import { chosenIn, filledIn, fromLocalTime, toLocalTime, withChoice } from "./fields";

const places = { multiple: true, choices: ["Paris, TX", "TX", "Oslo"].map((label) => ({ label })) } as Question;

afterEach(() => void vi.restoreAllMocks());

test("a field has its default until it is edited, whatever its id", () => {
  const questions = ["constructor", "days"].map((id) => ({ id, defaultAnswer: "3" }) as Question);
  expect(filledIn(questions, new Map([["days", ""]]))).toEqual({ constructor: "3", days: "" });
});

test.each([
  ["", []],
  ["Paris, TX, Oslo", ["Paris, TX", "Oslo"]],
  ["Paris, TX, TX", ["Paris, TX", "TX"]],
])("%j lists %j", (answer, chosen) => expect(chosenIn(answer, places)).toEqual(chosen));

test("choices keep their order", () => {
  expect(withChoice("Oslo", places, "Paris, TX", true)).toBe("Paris, TX, Oslo");
  expect(withChoice("Paris, TX, TX", places, "TX", false)).toBe("Paris, TX");
});

test.each([
  [-120, "2030-07-01T00:30", "2030-07-01T00:30:00+02:00"],
  [210, "2030-12-31T23:00", "2030-12-31T23:00:00-03:30"],
  [0, "", ""],
])("%i minutes behind UTC, %j is %j", (minutes, local, answer) => {
  vi.spyOn(Date.prototype, "getTimezoneOffset").mockReturnValue(minutes);
  expect(fromLocalTime(local)).toBe(answer);
  expect(toLocalTime(answer)).toBe(local);
});
