import { appendFile } from "node:fs/promises";
import { checkScreen, expect, test } from "./fixtures";

test("an image that Codex generates is shown", { tag: "@phoneOnly" }, async ({ phone, world, relay }) => {
  // Codex offers the tool only to OpenAI's own provider, which this header stands for.
  const header = "model_providers.scripted.http_headers.x-openai-actor-authorization = 'scripted'\n";
  await appendFile(`${world.stage.home}/.codex/config.toml`, header);
  const id = await world.session("AGENT_CODEX");
  await world.play(id, { tool: "image_gen.imagegen", input: { prompt: "A square" } });
  await phone.goto(`${relay.url}/s/${id}`);
  await expect(phone.getByRole("img", { name: "The image that the agent made" })).toHaveJSProperty("naturalWidth", 64);
  await phone.getByRole("button", { name: "generate_image A square" }).click();
  await expect(phone.getByRole("link", { name: "Open the image" })).toHaveAttribute("href", /generated_images/);
  await checkScreen(phone, "generated-image");
});
