package words_test

import (
	"database/sql"
	"math/rand/v2"
	"strings"
	"testing"

	_ "github.com/mattn/go-sqlite3" // The driver.
	"golang.org/x/text/unicode/norm"

	"github.com/homebase/homebase/internal/words"
	"github.com/homebase/homebase/test/expect"
)

// finder returns a function that finds a query in a text, and fails unless an index agrees.
func finder(t *testing.T) func(text, query string) (words.Match, bool) {
	db, err := sql.Open("sqlite3", ":memory:")
	expect.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	db.SetMaxOpenConns(1)
	_, err = db.ExecContext(t.Context(), `CREATE VIRTUAL TABLE texts USING fts4 (terms, tokenize=simple)`)
	expect.NoError(t, err)
	return func(text, query string) (words.Match, bool) {
		parsed, err := words.Parse(query)
		if err != nil {
			return words.Match{}, false
		}
		_, err = db.ExecContext(t.Context(), `REPLACE INTO texts (docid, terms) VALUES (1, ?)`, words.Terms(text))
		expect.NoError(t, err)
		matches := func(expression string) (found bool) {
			expect.NoError(t, db.QueryRowContext(t.Context(), `SELECT count(*) FROM texts WHERE texts MATCH ?`, expression).Scan(&found))
			return found
		}
		match, found := parsed.Find(text)
		expect.Equal(t, "the index, for "+query+" in "+text, matches(parsed.Expression()), found)
		if wider := parsed.WiderExpression(); found && wider != "" {
			expect.Equal(t, wider+" in "+text, matches(wider), true)
		}
		return match, found
	}
}

func TestFindsWordsInEveryScript(t *testing.T) {
	find := finder(t)
	for _, c := range []struct{ text, finds, misses string }{
		{"请先备份数据库，然后重启。", "数据库|备份|库|请|启|重启 备份|数据库，然后", "库然|据数|数库|备份库"},
		{"使用Docker部署v2版本", "docker|dock|部署|用docker部|V2|v2版|\"docker 部署\"", "ocker|使docker|dock 部署"},
		{"東京都に行きます。がっこうのサーバー", "東京|京都|行きます|が|サーバ|サーバー|ｻｰﾊﾞｰ", "かっこう|か|サーパー|サーハ|ハ|ｻｰﾊ"},
		{"ﾃﾞｰﾀﾍﾞｰｽとＡＰＩ　１２３", "データ|ベース|api|123|ＡＰＩ", "テータ|テ|ペース"},
		{"葛\U000e0100飾区の⽇本𠮷野家", "葛飾|日本|𠮷|𠮷野", "吉野"},
		{"데이터베이스를 백업했어요ㅠㅠ", "데이터베이스|베이스|백업|를|했어요|ㅠㅠ", "배|르|백어|를백"},
		{"ฉันกินข้าวที่ร้านแล้วเมา น้ำ", "กิน|ข้าว|ร้าน|แล้ว|เมา|น้ำ|ว", "กัน|กน|ก|ขาว|ข่าว|ที|มา|ล้ว|ร้น|น้า"},
		{"ຂ້ອຍກິນເຂົ້າ", "ກິນ|ເຂົ້າ", "ກັນ|ເຂົາ"},
		{"ខ្ញុំ\u200bស្រឡាញ់\u200bភាសាខ្មែរ", "ភាសា|ខ្មែរ|ខ្ញុំស្រឡាញ់", "ភាស|មែរ"},
		{"ကျွန်တော်မြန်မာစာဖတ်တယ်", "မြန်မာ|စာ", "မြန်မ|စီ"},
		{"मुझे किताब चाहिए", "किताब|किता", "कताब|कातिब|ताब"},
		{"Crème brûlée, İstanbul, ΟΔΌΣ, мой за́мок", "creme|BRULEE|istanbul|οδος|замок|МОЙ", "rème|мои"},
		{"Homebase™ data\u00adbase ﬁle\x00name snake_case", "\"homebase\"|database|file|name|case", "tm|base"},
	} {
		for _, form := range []norm.Form{norm.NFC, norm.NFD} {
			for want, queries := range map[bool]string{true: c.finds, false: c.misses} {
				for query := range strings.SplitSeq(queries, "|") {
					_, inText := find(form.String(c.text), query)
					_, inQuery := find(c.text, form.String(query))
					expect.Equal(t, query+" in "+c.text, []bool{inText, inQuery}, []bool{want, want})
				}
			}
		}
	}
}

func TestAMatchIsTheOriginalText(t *testing.T) {
	find := finder(t)
	repeat := strings.Repeat
	for _, c := range []struct {
		text, query, excerpt string
		spellings            []string
	}{
		{"The CAFÉ, the cafe\u0301.", "cafe", "The CAFÉ, the cafe\u0301.", []string{"CAFÉ", "cafe\u0301"}},
		{"新しいﾃﾞｰﾀです", "データ", "新しいﾃﾞｰﾀです", []string{"ﾃﾞｰﾀ"}},
		{"A connection **reset**", `"connection reset"`, "A connection **reset**", []string{"connection **reset"}},
		{repeat("前", 99) + "数据" + repeat("后", 99), "数据", "…" + repeat("前", 20) + "数据" + repeat("后", 38) + "…", []string{"数据"}},
		{repeat("the ", 99) + "migration.", "the migra", "…" + repeat("the ", 42) + "migration.", []string{"migration", "the"}},
		{"x" + repeat("é", 999), "xe", "x" + repeat("é", 217) + "…", []string{"x" + repeat("é", 127)}},
	} {
		match, _ := find(c.text, c.query)
		expect.Equal(t, c.query, match, words.Match{Excerpt: c.excerpt, Spellings: c.spellings})
	}
}

func TestTheIndexAgreesOnRandomText(t *testing.T) {
	find := finder(t)
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split("a|B|0| |\"|*|-|_|数|据|か|\u3099|ﾞ|ก|ิ|เ|า|\u1100|\u1161|é|\u0301|\u200b|\x00|½|\u17d2", "|")
	text := func(count int) (text string) {
		for range count {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	verdicts := map[bool]int{}
	for range 2000 {
		query := text(1 + random.IntN(4))
		_, found := find(text(random.IntN(90))+query+text(random.IntN(90)), query)
		verdicts[found]++
	}
	expect.Equal(t, "both verdicts are common", min(verdicts[true], verdicts[false]) > 200, true)
}
