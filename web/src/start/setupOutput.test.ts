import { expect, test, vi } from "vitest";
import { disconnected } from "../api/transport";
import { advance, fakeMesh } from "../testing/mesh";
import { followSetupOutput } from "./setupOutput";

test("a set-up's output goes on after a break, even within a character", async () => {
  const mesh = fakeMesh();
  const stream = () => mesh.latest("worktree.watchSetup");
  const output = Buffer.from("café au lait");
  const onOutput = vi.fn();
  const following = followSetupOutput("setup", onOutput, new AbortController().signal);
  stream().send({ offset: 0, dataBase64: output.toString("base64", 0, 4), ended: null });
  stream().fail(disconnected());
  await advance(1000);
  const { offset = 0 } = stream().params;
  stream().send({ offset, dataBase64: output.toString("base64", offset), ended: null });
  stream().end();
  await following;
  expect(onOutput.mock.calls).toEqual([["caf"], ["café au lait"]]);
});
