import { afterEach, describe, expect, test, vi } from "vitest";
import { addToDraft, beginReplace, blank, changeDraft, closeDraft, type LineComment, messageText } from "./drafts";
import { storedItems } from "./storedItems";

const id = "drafting";
const stored = () => JSON.parse(localStorage.getItem(`homebase.draft.${id}`) ?? "null");
const type = (text: string) => changeDraft(id, () => ({ text }));
const comment: LineComment = { path: "a.go", line: 7, side: "new", quote: "return nil", text: "Why?" };

afterEach(() => changeDraft(id, () => ({ ...blank, fast: false, replacing: undefined })));

test("a draft is stored as it is typed, and removed once it is empty", () => {
  type(" ");
  expect(stored()).toEqual({ text: " ", comments: [], attachments: [] });
  type("");
  expect(stored()).toBeNull();
});

test("sending empties the draft, and keeps the choice of Fast", () => {
  changeDraft(id, () => ({ text: "Go", fast: true }));
  closeDraft(id);
  expect(stored()).toEqual({ ...blank, fast: true });
});

test.each([
  ["", "Added"],
  ["Typed \n", "Typed\n\nAdded"],
])("adding to %j gives %j", (typed, text) => {
  type(typed);
  addToDraft(id, "Added");
  expect(stored().text).toBe(text);
});

test("a replacement pushes the draft aside until it is closed, however many are begun", () => {
  type("For later");
  beginReplace(id, "first", { ...blank, text: "First" });
  type("First, edited");
  beginReplace(id, "first", { ...blank, text: "First" });
  expect(stored()).toMatchObject({ text: "First, edited", replacing: { messageId: "first" } });
  beginReplace(id, "second", { ...blank, text: "Second" });
  expect(stored()).toMatchObject({ text: "Second", replacing: { messageId: "second" } });
  closeDraft(id);
  expect(stored()).toEqual({ ...blank, text: "For later" });
});

test.each<[string, LineComment[], string]>([
  ["  Indented\n", [], "  Indented"],
  ["", [comment], "a.go:7\n> return nil\n\nWhy?"],
  ["See:", [{ ...comment, side: "old" }], "See:\n\na.go:7 (before the change)\n> return nil\n\nWhy?"],
])("the agent gets %j with its comments", (text, comments, sent) => {
  expect(messageText({ ...blank, text, comments })).toBe(sent);
});

describe("storedItems", () => {
  function changeInOtherTab(key: string, value: string | null): void {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    dispatchEvent(new StorageEvent("storage", { key }));
  }

  test("loads its own keys, and follows other tabs", () => {
    localStorage.setItem("homebase.note.a", '"earlier"');
    localStorage.setItem("homebase.notebook.x", '"not a note"');
    const notes = storedItems<string>("note");
    changeInOtherTab("homebase.note.b", '"added"');
    expect(notes.use.getState().byId).toEqual({ a: "earlier", b: "added" });
    changeInOtherTab("homebase.note.a", null);
    expect(notes.use.getState().byId).toEqual({ b: "added" });
  });

  test("keeps in memory what storage has no room for, and warns before the page closes", () => {
    const items = storedItems<string>("large");
    const mayClose = () => dispatchEvent(new Event("beforeunload", { cancelable: true }));
    vi.stubGlobal("localStorage", {
      setItem() {
        throw new DOMException("", "QuotaExceededError");
      },
    });
    items.put("a", "text");
    expect([items.use.getState(), mayClose()]).toEqual([{ byId: { a: "text" }, unsaved: ["a"] }, false]);
    vi.unstubAllGlobals();
    items.put("a", "less");
    expect([items.use.getState().unsaved, mayClose()]).toEqual([[], true]);
  });
});
