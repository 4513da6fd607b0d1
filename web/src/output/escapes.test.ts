import { expect, test } from "vitest";
import cases from "../../../test/shown/shown.json";
import { plainText, renderControls } from "./escapes";

const red = "\x1b[31m";
const reset = "\x1b[0m";

test.each([
  ["colours and tabs stay", `${red}a${reset}\tb\n`, `${red}a${reset}\tb\n`],
  ["a Windows line end is a line end", "a\r\nb\r\n", "a\nb\n"],
  ["a progress bar shows its last state", "10%\r50%\r100%\ndone", "100%\ndone"],
  ["a cleared progress bar keeps its last words", "50%\r   \r", "50%"],
  ["an overwritten state keeps its colours", `${red}10%\r100%\r${reset}`, `${red}100%${reset}`],
  ["moving to the first column overwrites", "10%\x1b[1G\x1b[K100%", "100%"],
  ["backspaces erase", "wait |\b/\b-\bok", "wait ok"],
  ["backspaces do not erase a colour", `${red}\b\bok`, `${red}ok`],
  ["cursor moves go", "\x1b[?25l\x1b[2Aa\x1b(B", "a"],
  ["a title goes", "\x1b]0;title\x07a", "a"],
  ["a link keeps only its text", "\x1b]8;;https://example.com\x1b\\text\x1b]8;;\x1b\\", "text"],
  ["an unfinished control string takes only its line", "\x1b]0;title\nnext", "\nnext"],
  ["a sequence that is cut off goes", "a\x1b[3", "a"],
  ["other control characters go", "a\x00\x07\x7f\x9bb", "ab"],
  ["a colour written with colons goes whole", "\x1b[38:5:196ma", "a"],
])("%s", (_, text, shown) => expect(renderControls(text)).toBe(shown));

test.each(cases)("$name", ({ stored, shown }) => expect(plainText(stored)).toBe(shown));

test("copied text has no colours", () => expect(plainText(`${red}10%\r100%${reset}`)).toBe("100%"));
