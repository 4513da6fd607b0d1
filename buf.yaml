version: v2
modules:
  - path: api
  - path: third_party/proto
    lint:
      ignore: [third_party/proto]
lint:
  use: [STANDARD, COMMENT_SERVICE, COMMENT_RPC]
  disallow_comment_ignores: true
breaking:
  use: [FILE]
