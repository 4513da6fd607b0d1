package sandbox

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestPreviewExpiresAfterAnHourWithoutUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(nil)
		s.previews.Add("id", newPreview(site{}, ""))
		for range 3 {
			time.Sleep(59 * time.Minute)
			expect.Equal(t, "in use", expect.Reason(s.Origins("id")), "")
		}
		time.Sleep(61 * time.Minute)
		expect.Equal(t, "unused", expect.Reason(s.Origins("id")), "PREVIEW_NOT_FOUND")
	})
}

func TestStorageComesBeforeThePagesScripts(t *testing.T) {
	for _, marked := range []string{
		"<!doctype html>\r\n<html lang=en><head><meta charset=utf-8>\n|<title>A</title><script></script></head>",
		"\uFEFF<!-- saved --><!DOCTYPE html>|<body><svg><script/></svg>",
		"\uFEFF|text<template><script></script></template><script></script>",
		`<head><meta charset="latin1"/>|<meta http-equiv="Content-Security-Policy" content="script-src 'self'"></head>caf` + "\xe9<script src=a.js></script>",
		"|<SCRIPT></SCRIPT>",
	} {
		page := strings.Replace(marked, "|", "", 1)
		s := sandboxOver(laxFiles{mimeType: "text/html", content: func(string) string { return page }})
		block, err := s.ReadBlock(t.Context(), &pb.ReadHtmlPreviewResourceRequest{PreviewId: "id", Path: "/a.html"})
		expect.NoError(t, err)
		expect.Equal(t, marked, strings.Index(string(block.GetData()), `<script id="hb-storage">`), strings.Index(marked, "|"))
	}
}
