package finder

import (
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestAPastedReferenceFindsItsFileAndLine(t *testing.T) {
	t.Setenv("HOME", "/home/ann")
	var entries []entry
	for _, path := range []string{"lib/src/a.ts", "src/a.tsx", "src/a.ts", "My Notes/to do.md", "app/(shop)/[id].ts", "@types/x.d.ts", "cafe\u0301.md", "b/c.go", "c.go"} {
		entries = append(entries, newEntry(path))
	}
	type place struct {
		Path string
		Line int32
	}
	for want, references := range map[place][]string{
		{"src/a.ts", 0}: {
			"./src/a.ts", " src/a.ts\n", `src\a.ts`, `.\src\a.ts`, `src\\a.ts`, "../src/a.ts", "/src/a.ts", "src//a.ts", "lib/../src/a.ts",
			"/home/ann/shop/src/a.ts", "/Home/Ann/Shop/src/a.ts", "/link/src/a.ts", "~/shop/src/a.ts", "file:///home/ann/shop/src/a.ts",
			"`src/a.ts`", `"src/a.ts"`, "@src/a.ts", "a/src/a.ts", "a.ts:", "a.ts#", "a.ts#L", "a.ts:99999999999",
		},
		{"src/a.ts", 40}: {
			"a.ts:40", "a.ts:40:7", "a.ts:40:", "a.ts:40-50", "a.ts:40.", "a.ts#L40", "a.ts#40", "a.ts#L40-L50", "a.ts#L40C7-L41C2", "a.ts line 40",
			"src/a.ts(40,7): error TS2304", "a.ts(40)", "./src/a.ts:40:7: undefined: x:3", "src/a.ts:40:const a = f(1)", "`src/a.ts:40`", "(src/a.ts:40)",
			"    at run (/home/ann/shop/src/a.ts:40:7)", `  File "/home/ann/shop/src/a.ts", line 40, in run`, "\t/home/ann/shop/src/a.ts:40 +0x1d",
		},
		{"My Notes/to do.md", 3}:  {`My\ Notes/to\ do.md:3`, "file:///home/ann/shop/My%20Notes/to%20do.md#L3", "'My Notes/to do.md':3"},
		{"app/(shop)/[id].ts", 2}: {"app/(shop)/[id].ts:2", "(shop)/[id].ts:2"},
		{"@types/x.d.ts", 0}:      {"@types/x"},
		{"cafe\u0301.md", 0}:      {"CAFÉ"},
		{"b/c.go", 0}:             {"b/c.go", "b/"},
		{"", 0}:                   {"/home/ann/shopping/src/a.ts", ":40"},
	} {
		for _, reference := range references {
			query, line := Parse(reference, "/home/ann/shop", "/link/")
			got := place{Line: line}
			for _, path := range find([][]entry{entries}, query, 1) {
				got.Path = path
			}
			expect.Equal(t, reference, got, want)
		}
	}
}
