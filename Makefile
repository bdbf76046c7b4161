CARGO ?= cargo
# Each folder of interop/ that has one of these scripts takes part.
INTEROP_RUNS := $(wildcard interop/*/run)
INTEROP_LINTS := $(wildcard interop/*/lint)

# The targets that test share one build, so that nothing is compiled twice.
SELF_TEST := --locked --all-features --config .cargo/self-test.toml
# Many tests wait on an agent, so more of them run at once than there are cores.
export RUST_TEST_THREADS ?= 4

.DEFAULT_GOAL := help
.PHONY: $(INTEROP_RUNS) help test unit-test slow-test lint interop interop-all dist install-check bench proto spec codegen-a2a-java-sut build release

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-22s %s\n", $$1, $$2 }' Makefile

test: ## All tests that need only Rust, the proof of every check among them
	$(CARGO) test $(SELF_TEST) --all-targets
	$(CARGO) test $(SELF_TEST) --doc

unit-test: ## Only the tests beside the code
	$(CARGO) test $(SELF_TEST) --lib

slow-test: release ## The whole suite against each fault and each variant alone, and behind each gateway
	KIT="$(RELEASE_KIT)" $(CARGO) test $(SELF_TEST) --test kit -- --ignored --skip measure:: --nocapture --test-threads 1

# The slow tests and the benchmarks run an optimised build, or the one that KIT names.
RELEASE_KIT := $(or $(KIT),$(CURDIR)/target/release/agent-tck)
release:
	$(if $(KIT),,$(CARGO) build --locked --release)

lint: ## rustfmt and clippy, then the linters and type checkers of the other languages
	$(CARGO) fmt --check
	$(CARGO) clippy $(SELF_TEST) --all-targets -- --deny warnings
	"$$(interop/tools)/shellcheck" .ci/run interop/tools
	@set -e; for script in $(INTEROP_LINTS); do echo "$$script"; $$script; done

build:
	$(CARGO) build $(SELF_TEST)

interop: $(INTEROP_RUNS) ## Hold the kit against real SDKs and tools (needs Python, Node, Chromium and nginx)

$(INTEROP_RUNS): build
	$@

interop-all: build ## The slow checks: all five SDKs (writes docs/sdk-matrix.md), the frameworks (writes docs/frameworks.md), mutants and load
	interop/frameworks/lint --all
	interop/frameworks/run --all --write
	interop/a2a/all
	interop/clients/all

dist: ## Build the wheel, the npm tarball and the archive into dist/; KIT=program packs that one
	program=$(if $(KIT),"$(KIT)",$$(release/build $(TARGET))) && python3 release/pack.py "$$program"

install-check: build dist ## Install the wheel, the npm tarball and the crate in each way, and test an agent
	DIST="$(CURDIR)/dist" SLOW=1 interop/install/run
	interop/install/check

bench: release dist ## Measure runs and a fresh build; PEER='command' measures another kit beside ours
	bench/a2a
	bench/clients
	bench/aap.py
	bench/aaep.py
	bench/install.py
	bench/build.py

proto: ## Compile proto/, and check the descriptor
	$(CARGO) test $(SELF_TEST) --lib descriptor

spec: ## Compare the ledger and proto/ with a checkout of A2A: make spec SPEC_DIR=...
	$(CARGO) run --locked --quiet -- spec "$(or $(SPEC_DIR),$(error set SPEC_DIR to a checkout of a2aproject/A2A))"

codegen-a2a-java-sut: ## Write the Java agent into the clone at A2A_JAVA_DIR, or to sut/a2a-java
	$(CARGO) run --locked --quiet -- codegen --target a2a-java \
		$(if $(A2A_JAVA_DIR),--into-module --out "$(A2A_JAVA_DIR)/tck",--out sut/a2a-java)
