PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

# The demo has a home of its own, and never touches the user's servers.
DEMO := env -u GRIDPRESS_DATABASE_URL -u GRIDPRESS_BROKER_URL GRIDPRESS_HOME=demo/home $(BIN)/gridpress

# Many tests wait on servers, so four run at once even on two cores. A file's tests share servers.
PYTEST := $(BIN)/pytest --numprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: install demo docs test test-long lint

install: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Gridpress needs Python 3.11 or later; try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: $(READY)
	@mkdir -p demo
	@$(DEMO) generate --mix beginner=200,easy=200,medium=200,hard=200,expert=100,diabolical=50,extreme=10
	@$(DEMO) publication add examples/gazette.toml || $(DEMO) publication update examples/gazette.toml
	@$(DEMO) daily gazette --from 2027-03-01 --to 2027-03-07 --format pdf,png --out demo/gazette
	@$(DEMO) book --file examples/large-print.toml --out demo/book.pdf --cover demo/cover.pdf
	@$(DEMO) export --level hard --limit 50 --out demo/hard.csv
	@$(DEMO) stock
	@echo "Look at demo/gazette/, demo/book.pdf, demo/cover.pdf and demo/hard.csv."
	@echo "For the desk, run: GRIDPRESS_HOME=demo/home $(BIN)/gridpress up"

docs: $(READY)
	$(BIN)/python -m docs.reference

test: $(READY)
	$(PYTEST) -m 'not long'

test-long: $(READY)
	$(PYTEST) -m long

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
