import { expect, test } from "vitest";
import type { Decision, FileChange, FileDiff, Question, Request, ToolCall } from "../api/generated";
import { fileDiff, request } from "../testing/samples";
import { decisionLabel } from "./decision";
import { answersOf, type Drafts } from "./Questions";
import { subjectSummary } from "./summary";

const edit = (...files: Partial<FileDiff>[]) => ({ fileChange: { files: files.map((file) => fileDiff(file)) } as FileChange });
const tool = (input: string) => ({ toolCall: { name: "Read", input } as ToolCall });
const elicitation = { server: "weather", message: "Sign in.", url: "https://example.com", host: "example.com" };
const link = { questionnaire: { questions: [], elicitation } };

test.each<[Partial<Request>, string]>([
  [edit({ path: "/work/app/a.go" }), "Edit a.go"],
  [edit({ path: "/etc/hosts" }), "Edit /etc/hosts"],
  [edit({ kind: "FILE_CHANGE_KIND_ADD" }, { path: "b.go", kind: "FILE_CHANGE_KIND_DELETE" }), "Create a.go, Delete b.go"],
  [edit({ movedTo: "/work/app/b.go" }), "Move a.go to b.go"],
  [edit(), "Edit"],
  [tool('{"limit":5,"path":"/work/app/a.go"}'), "Read a.go"],
  [tool('{"path":"cut of'), "Read "],
  [{ plan: { text: "First…" } }, "Plan"],
  [link, "weather asks: Sign in."],
])("request %# is summed up", (fields, summary) => expect(subjectSummary(request(fields), "/work/app")).toBe(summary));

test.each<[Partial<Request>, Decision, string]>([
  [{}, "DECISION_UNSPECIFIED", "Expired"],
  [{}, "DECISION_DENY", "Denied"],
  [{ alwaysRules: ["go test"] }, "DECISION_ALLOW", "Allowed"],
  [{ alwaysRules: ["go test"] }, "DECISION_ALLOW_ALWAYS", "Always allowed"],
  [{}, "DECISION_ALLOW_ALWAYS", "Allowed"],
  [{ plan: { text: "" } }, "DECISION_DENY", "Sent back"],
  [{ questionnaire: { questions: [], elicitation: null } }, "DECISION_DENY", "Skipped"],
  [link, "DECISION_ALLOW", "Accepted"],
  [link, "DECISION_DENY", "Declined"],
  [link, "DECISION_CANCEL", "Cancelled"],
])("%j with %s reads %j", (fields, decision, label) => expect(decisionLabel(request(fields), decision)).toBe(label));

test.each<[Drafts[string], boolean, string]>([
  [undefined, false, ""],
  [{ chosen: [], typed: "  " }, false, ""],
  [{ chosen: ["Red", "Blue"], typed: " Green " }, false, "Red, Blue, Green"],
  [{ chosen: [], typed: " pass phrase " }, true, " pass phrase "],
])("the draft %j, secret: %s, answers %j", (draft, secret, answer) => {
  expect(answersOf([{ id: "q", secret } as Question], { q: draft })).toEqual({ q: answer });
});
