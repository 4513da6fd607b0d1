import { expect, test } from "vitest";
import { baseName, byteSize, relativeTo, unescaped } from "./format";

test.each([
  ["/work/app/main.go", "main.go"],
  ["main.go", "main.go"],
  ["/", "/"],
])("baseName(%j) is %j", (path, name) => expect(baseName(path)).toBe(name));

test.each([
  ["/work/app/src/a.ts", "src/a.ts"],
  ["/work/application/a.ts", "/work/application/a.ts"],
  ["src/a.ts", "src/a.ts"],
])("%j, relative to /work/app, is %j", (path, relative) => expect(relativeTo("/work/app", path)).toBe(relative));

test.each([
  ["two%20words", "two words"],
  ["100%", "100%"],
])("unescaped(%j) is %j", (name, plain) => expect(unescaped(name)).toBe(plain));

test.each([
  [0, "0 B"],
  [999, "999 B"],
  [1024, "1 KiB"],
  [2_500_000, `${(2.4).toLocaleString()} MiB`],
  [12.4 * 2 ** 30, "12 GiB"],
])("%d bytes are %s", (bytes, size) => expect(byteSize(bytes)).toBe(size));
