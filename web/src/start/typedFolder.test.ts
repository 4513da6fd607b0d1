import { expect, test } from "vitest";
import { typedFolder } from "./typedFolder";

test.each([
  ["", "~/"],
  ["~", "~/"],
  ["project", "~/project"],
  ["./code/project", "~/code/project"],
  [".config", "~/.config"],
  [" /srv/shop \n", "/srv/shop"],
  ["\u00a0~/shop", "~/shop"],
  ["$HOME/shop", "~/shop"],
  ["'/srv/My Shop'", "/srv/My Shop"],
  ["“/srv/My Shop”", "/srv/My Shop"],
  ['cd "$HOME/My Shop"', "~/My Shop"],
  ["cd covers", "~/cd covers"],
  ["/srv/My\\ Shop\\ \\(old\\) ", "/srv/My Shop (old)"],
  ["/srv/the Joneses'", "/srv/the Joneses'"],
  ["file:///srv/My%20Shop/", "/srv/My Shop/"],
  ["file://localhost/srv/100%", "/srv/100%"],
  // The rest are added to what the field starts with.
  ["~/shop", "~/shop"],
  ["~/ shop", "~/shop"],
  ["~//srv/shop", "/srv/shop"],
  ["~/~/shop", "~/shop"],
  ["~/'/srv/My Shop'", "/srv/My Shop"],
  ["~/file:///srv/shop", "/srv/shop"],
])("%j is the folder %j", (text, want) => {
  expect(typedFolder(text, "~/")).toBe(want);
});

test("the folder that was chosen from the list keeps its name", () => {
  expect(typedFolder("/srv/a\\ b /c", "/srv/a\\ b /")).toBe("/srv/a\\ b /c");
});
