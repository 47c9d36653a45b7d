PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
# mim starts whichever `python` comes first.
export PATH := $(BIN):$(PATH)

DEMO := dbnetpp_r18_dcnv2_synthetic
DEMO_DIR := work_dirs/$(DEMO)

.PHONY: setup demo test

setup: .venv/installed

.venv/installed: pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --editable '.[stack,dev]'
	touch $@

data/synthetic/textdet_test.json: | setup
	rm -f data/synthetic/textdet_train.json
	.venv/bin/python -m dbnetpp_plugin.datasets.synthetic data/synthetic

demo: setup data/synthetic/textdet_test.json
	.venv/bin/mim train mmocr configs/$(DEMO).py
	.venv/bin/mim test mmocr configs/$(DEMO).py --checkpoint "$$(cat $(DEMO_DIR)/last_checkpoint)" \
		--show-dir $(DEMO_DIR)/pictures
	@echo "F is icdar/hmean above. The pictures are in $(DEMO_DIR)/pictures."

test: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/pytest
