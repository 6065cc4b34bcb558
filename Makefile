# Programs that are not on PATH are fetched into .tools/, as are models. Delete that folder to be rid of them.

.PHONY: help demo test test-model test-judges test-compose test-install lint bench chaos eval dist build release nats

# macOS's make looks a simple command up before it applies a changed PATH, so recipes set it themselves.
WITH_TOOLS = PATH="$(CURDIR)/.tools/bin:$$PATH"
BUILD_BINARIES = cargo build --workspace --bins --profile $(PROFILE)

help:
	@echo 'make demo         try it, with a real model and a stand-in for Discord  [MODEL_URL=… MODEL=… PORT=…]'
	@echo 'make test         test the real binaries, with a scripted model'
	@echo 'make test-model   test with a real model  [MODEL_URL=… MODEL=…]'
	@echo 'make test-judges  check the sandbox with discord.py, an OpenAPI validator and Chromium'
	@echo 'make test-compose test docker-compose.yml on a Docker engine, with a real model  [PROFILE=… COMPILE=1]'
	@echo 'make test-install test the archive and cargo install, outside the checkout  [PROFILE=…]'
	@echo 'make dist         pack the binaries, systemd units and manual into dist/  [PROFILE=…]'
	@echo 'make lint         rustfmt, clippy, shellcheck and the Python checks'
	@echo 'make bench        measure us, beside discord.py and nanobot  [ONLY=… JSON=… MODEL_URL=… ARGS=…]'
	@echo 'make chaos        kill, flood and simulate, for over an hour  [ONLY=… ARGS=…]'
	@echo 'make eval         score a model  [MODEL_URL=… MODEL=… RANDOM=seed ARGS=… PROFILE=…]'

demo: nats release
	@scripts/demo

test: nats build
	$(WITH_TOOLS) cargo test --workspace

test-model: nats build
	scripts/with-model cargo test --workspace --test model -- --ignored --nocapture --test-threads 1 real::

test-judges: nats build
	$(WITH_TOOLS) tests/judges/run

test-compose: PROFILE ?= dev
# Tests switch on features of some libraries, so the binaries alone would compile half of everything a second time.
test-compose: nats
	$(BUILD_BINARIES) $(if $(filter dev,$(PROFILE)),--all-targets)
	PROFILE=$(PROFILE) tests/compose/run

test-install: PROFILE ?= release
test-install: nats
	$(BUILD_BINARIES)
	PROFILE=$(PROFILE) scripts/with-model tests/install/run

dist: PROFILE ?= release
dist:
	$(BUILD_BINARIES)
	@scripts/dist $(PROFILE) dist

lint:
	@scripts/get-tool shellcheck
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	$(WITH_TOOLS) shellcheck --external-sources $$(grep -rlIE '^(#!.*sh$$|# shellcheck)' scripts deploy tests .ci)
	$(WITH_TOOLS) tests/judges/lint

bench: nats release
	$(if $(filter model,$(or $(ONLY),model)),scripts/with-model) cargo run --release --bin bench -- $(ONLY) $(ARGS) $(if $(JSON),--json $(JSON))

chaos: nats release
	for part in $(or $(ONLY),simulation parsers kills flood); do cargo run --release --bin chaos -- $$part $(ARGS) || exit; done
	$(if $(ONLY),,cargo run --release --bin bench -- ledger)

eval: PROFILE ?= dev
eval: BINARIES = $${CARGO_TARGET_DIR:-target}/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
eval: nats
	$(BUILD_BINARIES)
ifdef RANDOM
	$(WITH_TOOLS) "$(BINARIES)/random-eval" $(RANDOM) $(ARGS)
else
	$(WITH_TOOLS) scripts/with-model sh -c 'exec "$$0" eval --model-url "$$MODEL_URL" "$$@"' "$(BINARIES)/isosceles-sandbox" $(ARGS)
endif

build:
	cargo build --workspace --all-targets

release:
	cargo build --workspace --release

nats:
	@scripts/get-tool nats-server
