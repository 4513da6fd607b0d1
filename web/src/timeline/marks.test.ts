import { expect, test } from "vitest";
import { findRanges } from "./marks";

test.each([
  ["<p>cat concat cats <b>cat</b></p>", ["cat"], ["cat", "cat"]],
  ["<p>the</p><p>migration</p>", ["migration", "the"], ["migration", "the"]],
  ["<p>A connection <b>reset</b>.</p>", ["connection **reset"], ["connection reset"]],
  ["<p>使用Docker部署数据库</p>", ["Docker", "数据"], ["Docker", "数据"]],
  ["<p>กิน ก ﾃﾞ</p>", ["ก", "ﾃ"], ["ก"]],
  ["<p>a.*b (x)</p>", [".*", "(", "x)"], ["x"]],
])("in %s, %j marks %j", (html, spellings, want) => {
  const row = document.createElement("article");
  row.innerHTML = html;
  expect(findRanges(row, spellings).map(String)).toEqual(want);
});
