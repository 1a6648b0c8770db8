BIN := .venv/bin
INSTALLED := .venv/installed
# Tests keep their own models, so that they never replace the ones that a site serves.
TEST_MODELS := APPLIANCE_MODELS_DIR=$(or $(APPLIANCE_MODELS_DIR),$(CURDIR)/.venv/test-models)

.PHONY: run test lint test-system test-models bench

run: $(INSTALLED)
	$(BIN)/appliance up

test: lint test-models
	$(TEST_MODELS) $(BIN)/pytest --ignore=tests/system

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-system: test-models
	$(TEST_MODELS) $(BIN)/pytest tests/system

bench: test-models
	$(TEST_MODELS) $(BIN)/python -m benchmarks

test-models: $(INSTALLED)
	$(TEST_MODELS) $(BIN)/appliance models fetch --profile compact

$(INSTALLED): requirements.lock pyproject.toml scripts/install.sh
	scripts/install.sh
	touch $@
