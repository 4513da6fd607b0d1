import { expect, test } from "vitest";
import { type Agent, type AgentDescriptor, type AgentStatus, agents } from "../api/generated";
import { effortOptions, modelOptions } from "../sessions/options";
import { project } from "../testing/samples";
import { type AgentChoice, initialChoice, noChoice, projectChoice } from "./choice";

const first = agents[0].id;
const second = (agents[1] as AgentDescriptor).id;
const full = "PERMISSION_MODE_FULL";

const withDefaults = (defaults?: Partial<AgentChoice>) =>
  project({ settings: { defaults: { ...noChoice, ...defaults }, setupCommand: "", wrapper: [] } });

interface Case {
  name: string;
  defaults?: Partial<AgentChoice>;
  last?: Agent;
  ready: Agent[];
  choice: Partial<AgentChoice>;
}

test.each<Case>([
  { name: "the first agent, if none is ready", ready: [], choice: { agent: first } },
  { name: "the only agent that is ready", ready: [second], choice: { agent: second } },
  { name: "the first of those that are ready", ready: [second, first], choice: { agent: first } },
  { name: "the last one used", last: second, ready: [first], choice: { agent: second } },
  {
    name: "the project's agent",
    defaults: { agent: second, model: "m" },
    last: first,
    ready: [],
    choice: { agent: second, model: "m" },
  },
  {
    name: "the project's mode",
    defaults: { permissionMode: full },
    last: second,
    ready: [],
    choice: { agent: second, permissionMode: full },
  },
])("a new session starts with $name", ({ defaults, last, ready, choice }) => {
  const statuses = agents.map(({ id }) => ({ agent: id, problem: ready.includes(id) ? "" : "Signed out." }) as AgentStatus);
  expect(initialChoice(withDefaults(defaults), last, statuses)).toEqual({
    ...noChoice,
    permissionMode: "PERMISSION_MODE_ASK",
    ...choice,
  });
});

test("a project with neither an agent nor a mode has no defaults", () => expect(projectChoice(withDefaults())).toBeUndefined());

const status = {
  models: [
    { id: "default", displayName: "", reasoningEfforts: ["low"] },
    { id: "large", displayName: "Large", reasoningEfforts: ["low", "max"] },
  ],
} as AgentStatus;

test.each([
  { model: "", effort: "", models: ["", "large"], efforts: ["", "low"] },
  { model: "large", effort: "max", models: ["", "large"], efforts: ["", "low", "max"] },
  { model: "custom", effort: "odd", models: ["", "large", "custom"], efforts: ["", "low", "odd"] },
])("the options include the chosen $model and $effort", ({ model, effort, models, efforts }) => {
  expect(modelOptions(status, model).map(({ value }) => value)).toEqual(models);
  expect(effortOptions(status, model, effort).map(({ value }) => value)).toEqual(efforts);
});
