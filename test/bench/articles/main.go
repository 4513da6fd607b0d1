// Articles scores the reading of web pages. It takes a folder in the layout of
// Zyte's article-extraction-benchmark: ground-truth.json and html/ID.html.gz.
package main

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/preview/article"
)

const shingleWords = 4

var (
	word = regexp.MustCompile(`[\p{L}\p{N}_]+`)
	// notText matches images, and the targets of links.
	notText = regexp.MustCompile(`!\[(\\.|[^\]])*\]\([^)]*\)|\]\([^)]*\)`)
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: articles FOLDER")
	}
	if err := score(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func score(ctx context.Context, folder string) error {
	encoded, err := os.ReadFile(filepath.Join(folder, "ground-truth.json"))
	if err != nil {
		return err
	}
	var truths map[string]struct{ ArticleBody, URL string }
	if err := json.Unmarshal(encoded, &truths); err != nil {
		return err
	}
	var precision, recall float64
	for id, truth := range truths {
		page, err := readPage(filepath.Join(folder, "html", id+".html.gz"))
		if err != nil {
			return err
		}
		read, err := article.Read(ctx, &pb.ReadWebPageRequest{Url: truth.URL, Html: &page})
		if err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
		got, want := shingles(notText.ReplaceAllString(read.GetMarkdown(), "")), shingles(truth.ArticleBody)
		precision += share(got, want) / float64(len(truths))
		recall += share(want, got) / float64(len(truths))
	}
	fmt.Printf("%d pages: precision %.3f, recall %.3f, F1 %.3f\n", len(truths), precision, recall, 2*precision*recall/(precision+recall))
	return nil
}

func readPage(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return "", err
	}
	page, err := io.ReadAll(unpacked)
	return string(page), err
}

func shingles(text string) map[string]int {
	words, counts := word.FindAllString(text, -1), map[string]int{}
	for i := range max(1, len(words)-shingleWords+1) {
		counts[strings.Join(words[i:min(len(words), i+shingleWords)], " ")]++
	}
	return counts
}

// share is how much of one text is in another.
func share(of, in map[string]int) float64 {
	common, all := 0, 0
	for shingle, count := range of {
		common, all = common+min(count, in[shingle]), all+count
	}
	return float64(common) / float64(all)
}
