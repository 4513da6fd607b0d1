# Every tool is pinned here and installed under .tools.
CODEX         := @openai/codex@0.177.4
CLAUDE        := @anthropic-ai/claude-code@2.1.358
OLDEST_CODEX  := @openai/codex@0.177.3
OLDEST_CLAUDE := @anthropic-ai/claude-code@2.1.334
AGENT_SDK     := @anthropic-ai/claude-agent-sdk@0.3.358
BUF_PACKAGE   := @bufbuild/buf@1.75.0
VITE          := vite@8.3.4
GRPCURL       := github.com/fullstorydev/grpcurl/cmd/grpcurl@v1.9.3
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

PREFIX     ?= $(HOME)/.local
VERSION     = $(shell packaging/version)
STAGE      := bin/tree
DIST       := bin/dist
DIST_FLAGS := -trimpath

CHROMIUM  ?= $(shell command -v chromium)
BUF       := .tools/buf/node_modules/.bin/buf
GENERATED := api/homebase/v1/*.go api/reason/reason.go api/homebase.swagger.json web/src/api/generated.ts docs/reference.md
RELEASED_API := api/released.binpb.gz
NPM       := npm install --no-audit --no-fund --ignore-scripts --no-package-lock --save-exact

# A stamp is named for its versions, so changing one installs again.
stamp = .tools/stamps/$(subst /,_,$(1))
AGENTS_STAMP  := $(call stamp,$(CODEX)$(CLAUDE))
OLDEST_STAMP  := $(call stamp,oldest$(OLDEST_CODEX)$(OLDEST_CLAUDE))
SDK_STAMP     := $(call stamp,$(AGENT_SDK))
BUF_STAMP     := $(call stamp,$(BUF_PACKAGE))
VITE_STAMP    := $(call stamp,$(VITE))
GRPCURL_STAMP := $(call stamp,$(GRPCURL))
LINT_STAMP    := $(call stamp,$(GOLANGCI_LINT))
WEB_PACKAGES  := web/node_modules/.package-lock.json
# The oldest Git that is supported, and the one before it. Without micromamba their test is skipped.
OLD_GITS      := $(if $(shell command -v micromamba),.tools/git-2.31/bin/git .tools/git-2.30/bin/git)
done = @mkdir -p $(@D) && touch $@

# gRPC's tracing page needs templates, which keep the linker from dropping unused methods.
export GOFLAGS := $(shell go env GOFLAGS) -tags=grpcnotrace

# The tests start thousands of processes, and each compiles the libraries' regular expressions, which never change
# afterwards. Protobuf and gRPC keep the race detector, without its checks of their pointer arithmetic.
RACE_FLAGS := -gcflags=regexp/...=-race=false -gcflags=google.golang.org/...=-d=checkptr=0
RACE_TEST  := GOFLAGS="$(GOFLAGS) $(RACE_FLAGS)" GORACE=atexit_sleep_ms=0 go test -race -count=1 -timeout 30m

# With an empty build cache, optimizing SQLite and writing debug information take longer than the quick tests.
QUICK_FLAGS := CGO_CFLAGS=-O0 GOFLAGS="$(GOFLAGS) -gcflags=all=-dwarf=false"

.PHONY: build stage install uninstall dist install-test web run demo test test-all page-test race-test conformance oldest-agents heavy-test browser-test engine-test check fuzz soak bench lint generate release-api tools

build:
	CGO_ENABLED=1 go build -o bin/homebase ./cli/homebase

# The files to install, as they lie under a prefix.
stage:
	rm -rf "$(STAGE)/bin" "$(STAGE)/share"
	umask 022 && CGO_ENABLED=1 go build $(BUILD_FLAGS) -o "$(STAGE)/bin/homebase" \
		-ldflags "-s -X github.com/homebase/homebase/internal/version.stamp=$(VERSION)" ./cli/homebase
	umask 022 && go run $(BUILD_FLAGS) ./cli/manual "$(STAGE)/share" "$(VERSION)"

# A shell leaves the ~ of PREFIX=~/apps alone, unless it is bash.
prefix = $(patsubst ~/%,$(HOME)/%,$(PREFIX))

install: stage
	@packaging/install "$(STAGE)" "$(prefix)" "$(DESTDIR)"

uninstall:
	@packaging/uninstall "$(prefix)" "$(DESTDIR)"

dist: BUILD_FLAGS = $(DIST_FLAGS)
dist: stage $(WEB_PACKAGES)
	@packaging/dist "$(STAGE)" "$(VERSION)" "$(DIST)"

install-test: $(AGENTS_STAMP) $(WEB_PACKAGES)
	go test -tags=grpcnotrace,install -count=1 ./test/install

# The bundle is committed, so only a change to the client needs this.
web: $(WEB_PACKAGES)
	npm --prefix web run --silent build

run: build
	@bin/homebase up

demo: build $(AGENTS_STAMP)
	@go run ./test/demo

# Every package but the suites that start many processes. -short leaves out what needs a database server, and lint vets.
test: page-test $(AGENTS_STAMP)
	$(QUICK_FLAGS) go test -short -vet=off -count=1 -parallel 8 $$(go list ./... | grep -vE '/test/(e2e|conformance|soak)')

# The engines come last, because they need the most of the computer.
test-all: page-test race-test conformance oldest-agents heavy-test install-test browser-test engine-test

page-test: $(WEB_PACKAGES)
	npm --prefix web run --silent test:unit

race-test: $(AGENTS_STAMP) $(VITE_STAMP) $(GRPCURL_STAMP) $(OLD_GITS)
	$(RACE_TEST) -parallel 4 $$(go list ./... | grep -v /test/conformance)

conformance: $(AGENTS_STAMP) $(SDK_STAMP)
	$(RACE_TEST) -parallel 4 ./test/conformance

# What Homebase needs of an agent, tried on the oldest that it accepts: permissions, billing, whole output, text taken as
# text, stopping and saved history.
OLDEST_TESTS := TestClaudePermissions TestCodexPermissions TestFullModeRunsWhatClaudesBypassModeRuns \
	TestLoweredModeHoldsFromTheNextCall TestClaudesOwnSignInPaysUnlessTheUserChooses TestCodexBillsTheProfilesOwnSignIn \
	TestShortOutputIsExact TestLargeOutput TestOutputIsLive TestSendsTextAsText TestDropsTextThatWasCutAndRetried \
	TestInterruptKillsTheCommandAndHoldsTheQueue TestATurnThatClaudeCouldNotSaveIsRecapped TestImport \
	TestTakingBackAddsOnlyWhatHappenedElsewhere TestACommandThatTheSandboxStopsSaysHowToRunIt TestTheVersionCostsATurnNoProcess \
	TestClaudeBlockedMessageIsSetAside
oldest-agents: $(OLDEST_STAMP)
	RIG_AGENTS=oldest-agents go test -count=1 -parallel 4 -run "^($$(echo $(OLDEST_TESTS) | tr ' ' '|'))$$" ./test/conformance

heavy-test:
	@$(MAKE) --no-print-directory check TEST="$$(grep -o 'Test[A-Z][[:alnum:]]*(' test/e2e/heavy_test.go | tr -d '(' | paste -sd '|' -)"

browser-test: build $(AGENTS_STAMP) $(VITE_STAMP) $(WEB_PACKAGES)
	go build -o bin/stage ./test/stage
	CHROMIUM="$(CHROMIUM)" npm --prefix web test --silent -- $(ARGS)

# WebKit and Firefox, which Playwright drives only in builds of its own. See web/engines/browsers.ts for what it needs.
engine-test: build $(AGENTS_STAMP) $(VITE_STAMP) $(WEB_PACKAGES)
	go build -o bin/stage ./test/stage
	npm --prefix web run --silent test:engines -- $(ARGS)

# One command for each row of docs/claims.md. TEST is a Go test, or the start of a browser test's title.
check: $(AGENTS_STAMP) $(SDK_STAMP) $(GRPCURL_STAMP) $(OLD_GITS)
	@test -n "$(TEST)" || { echo "Name a test of docs/claims.md, as in 'make check TEST=TestOutputIsHonest'."; exit 2; }
	@folders=$$(grep -rlE --include='*_test.go' --exclude-dir=node_modules --exclude-dir=.tools '^func ($(TEST))\(' . | sed 's|/[^/]*$$||' | sort -u); \
		if test -n "$$folders"; then CI=1 go test -tags=grpcnotrace,heavy -count=1 -timeout 30m -v -run '^($(TEST))$$' $$folders; \
		else $(MAKE) --no-print-directory browser-test ARGS="--grep '$(TEST)'"; fi

FUZZ_TIME ?= 30s
fuzz:
	@grep -rE --include='*_test.go' --exclude-dir=node_modules --exclude-dir=.tools '^func Fuzz' . | sed -E 's|/[^/]*:func ([[:alnum:]]+).*| \1|' | \
		while read -r folder target; do echo "$$target"; go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 100x $(ARGS) $$folder || exit; done

FAULTS ?= 500
SEED   ?= 1
soak: $(AGENTS_STAMP)
	@go run ./test/soak -faults $(FAULTS) -seed $(SEED) -only '$(ONLY)'

bench: build $(AGENTS_STAMP) $(SDK_STAMP) $(WEB_PACKAGES)
	@go run ./test/bench $(ARGS)

lint: $(BUF_STAMP) $(LINT_STAMP) $(WEB_PACKAGES)
	$(BUF) lint
	$(BUF) breaking api --against $(RELEASED_API) --exclude-imports
	$(BUF) format --diff --exit-code api
	@before=$$(cksum $(GENERATED)) && $(MAKE) --no-print-directory generate && test "$$before" = "$$(cksum $(GENERATED))" || \
		{ echo "The generated code was out of date. Commit what 'make generate' writes."; exit 1; }
	go mod tidy -diff
	go vet ./...
	for arch in arm64 amd64; do CGO_ENABLED=0 GOOS=darwin GOARCH=$$arch go vet -tags=grpcnotrace,crossvet $$(go list ./... | grep -v /test/) || exit; done
	GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/lint-cache" .tools/bin/golangci-lint run
	npm --prefix web run --silent lint
	@fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && npm --prefix web run --silent build -- --logLevel warn --emptyOutDir --outDir "$$fresh" && \
		diff -rq "$$fresh" web/dist || { echo "The web bundle is out of date. Commit what 'make web' writes."; exit 1; }

generate: $(BUF_STAMP)
	$(BUF) generate
	$(BUF) generate --template api/internal/buf.gen.yaml
	go generate ./api

# At a release: the public methods and the reasons, which `make lint` holds every later version to.
release-api: $(BUF_STAMP)
	$(BUF) build api --exclude-source-info --output $(RELEASED_API) --type homebase.v1.Reason \
		$$(sed -n 's|^- gRPC: `\(.*\)/\(.*\)`.*|--type \1.\2|p' docs/reference.md)

tools: $(AGENTS_STAMP) $(OLDEST_STAMP) $(SDK_STAMP) $(VITE_STAMP) $(BUF_STAMP) $(GRPCURL_STAMP) $(LINT_STAMP) $(OLD_GITS)

$(WEB_PACKAGES): web/package-lock.json
	cd web && npm ci

$(AGENTS_STAMP):
	mkdir -p .tools/agents && $(NPM) --prefix .tools/agents $(CODEX) $(CLAUDE)
	$(done)

$(OLDEST_STAMP):
	mkdir -p .tools/oldest-agents && $(NPM) --prefix .tools/oldest-agents $(OLDEST_CODEX) $(OLDEST_CLAUDE)
	$(done)

# A baseline reads a transcript with it, and a test reads its types. Neither needs a copy of Claude Code.
$(SDK_STAMP):
	mkdir -p .tools/agentsdk && $(NPM) --omit=optional --omit=peer --prefix .tools/agentsdk $(AGENT_SDK)
	$(done)

.tools/git-%/bin/git:
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools/git-$*" --channel conda-forge git=$*

$(BUF_STAMP):
	mkdir -p .tools/buf && $(NPM) --prefix .tools/buf $(BUF_PACKAGE)
	$(done)

$(VITE_STAMP):
	mkdir -p .tools/vite && $(NPM) --prefix .tools/vite $(VITE)
	$(done)

$(GRPCURL_STAMP):
	GOBIN="$(CURDIR)/.tools/bin" go install $(GRPCURL)
	$(done)

$(LINT_STAMP):
	GOBIN="$(CURDIR)/.tools/bin" go install $(GOLANGCI_LINT)
	$(done)
