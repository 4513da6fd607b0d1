import { appendFile } from "node:fs/promises";
import { resolve } from "node:path";
import { checkScreen, expect, test } from "./fixtures";

test.use({ timezoneId: "Europe/Oslo" });

const properties = {
  city: { type: "string", title: "City", description: "Its <b>name</b>.", default: "Oslo" },
  days: { type: "integer", title: "Days", minimum: 1, maximum: 7 },
  from: { type: "string", title: "From", format: "date-time" },
  hourly: { type: "boolean", title: "Hourly", default: true },
  parts: { type: "array", items: { type: "string", enum: ["rain, snow", "sun", "wind"] }, default: ["rain, snow", "sun"] },
};

test("an MCP server's form and link are answered on a phone @phoneOnly", async ({ phone, context, relay, world }) => {
  const url = "http://bank.example@localhost:1/sign-in?state=a-long-value-that-does-not-fit-on-one-line";
  const questions = [
    { message: "Where to?", requestedSchema: { type: "object", required: ["days"], properties } },
    { mode: "url", message: "Sign in to see more.", elicitationId: "one", url },
    { message: "Anything else?", requestedSchema: { type: "object", properties: {} } },
  ];
  const args = JSON.stringify([resolve(import.meta.dirname, "mcp-server.mjs"), JSON.stringify(questions)]);
  const server = `mcp_servers.weather = {command = ${JSON.stringify(process.execPath)}, args = ${args}, required = true}\n`;
  await appendFile(resolve(world.stage.home, ".codex/config.toml"), server);
  const visits: string[] = [];
  await context.route(
    ({ pathname }) => pathname === "/sign-in",
    (route) => {
      visits.push(route.request().headers().referer ?? "no referrer");
      return route.fulfill({ body: "Signed in." });
    },
  );

  const appSessionId = await world.session("AGENT_CODEX", "PERMISSION_MODE_FULL");
  await world.send(appSessionId, { mcpTool: "weather/forecast" });
  await phone.goto(`${relay.url}/s/${appSessionId}`);
  const request = phone.getByRole("form", { name: "Request" });
  const button = (name: string) => request.getByRole("button", { name, exact: true });

  await test.step("a form names its server, and the field that is wrong", async () => {
    await expect(request.getByRole("heading")).toHaveText("The MCP server weather asks");
    await expect(request.getByText("Its <b>name</b>.")).toBeVisible();
    await expect(request.getByRole("textbox", { name: "City" })).toHaveValue("Oslo");
    await request.getByRole("spinbutton", { name: "Days" }).fill("9");
    await button("Send").click();
    await expect(request).toContainText('"Days" (id "days") must be a whole number, 1 to 7.');
    await checkScreen(phone, "mcp-form");
    await request.getByRole("spinbutton", { name: "Days" }).fill("2");
    await request.getByLabel("From", { exact: true }).fill("2030-07-01T08:00");
    await request.getByRole("radio", { name: "No", exact: true }).check();
    await request.getByRole("checkbox", { name: "sun" }).uncheck();
    await request.getByRole("checkbox", { name: "wind" }).check();
    await button("Send").click();
  });

  await test.step("a link shows its host, and loads only when it is opened", async () => {
    await expect(request.getByText("A page of localhost:1")).toBeInViewport();
    await expect(request.getByText(url)).toBeInViewport({ ratio: 1 });
    await checkScreen(phone, "mcp-link");
    expect(visits).toEqual([]);
    const [opened] = await Promise.all([context.waitForEvent("page"), button("Open the page").click()]);
    await expect(opened.getByText("Signed in.")).toBeVisible();
    expect([visits, await opened.evaluate(() => opener)]).toEqual([["no referrer"], null]);
    await opened.close();
    await button("Done").click();
  });

  await expect(request).toContainText("Anything else?");
  await button("Cancel").click();
  for (const record of [
    /weather asks: Where to\?\s*Answered/,
    /Sign in to see more\.\s*Accepted/,
    /Anything else\?\s*Cancelled/,
  ]) {
    await expect(phone.getByRole("button", { name: record })).toBeVisible();
  }
  await expect(phone.getByText("Done.", { exact: true })).toBeVisible();
  await checkScreen(phone, "mcp-record");
  const { rows } = await world.call("timeline.list", { appSessionId });
  const content = { city: "Oslo", days: 2, from: "2030-07-01T08:00:00+02:00", hourly: false, parts: ["rain, snow", "wind"] };
  expect(JSON.parse(rows.find(({ toolCall }) => toolCall)?.toolCall?.result ?? "")).toMatchObject([
    { action: "accept", content },
    { action: "accept" },
    { action: "cancel" },
  ]);
});
