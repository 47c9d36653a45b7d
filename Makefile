BIN := $(CURDIR)/.venv/bin
# mim starts whichever `python` comes first.
export PATH := $(BIN):$(PATH)

DEMO := dbnetpp_r18_dcnv2_synthetic
DEMO_DIR := work_dirs/$(DEMO)

VERSION := $(shell cat .python-version)
# Prints its argument if that is a Python of this version.
suitable = $(shell "$(1)" -V 2>/dev/null | grep -q '^Python $(VERSION)\.' && echo "$(1)")
CANDIDATES = python$(VERSION) python3 $(shell uv python find --system $(VERSION) 2>/dev/null) \
	$(wildcard $(or $(PYENV_ROOT),$(HOME)/.pyenv)/versions/$(VERSION).*/bin/python)
PYTHON ?= $(firstword $(foreach candidate,$(CANDIDATES),$(call suitable,$(candidate))))
NO_PYTHON := Python $(VERSION) is needed: run `uv python install $(VERSION)` or get it from \
	python.org, then try again, with PYTHON=/path/to/python if it is not on PATH

.PHONY: setup demo quick test gpu-check

setup: .venv/installed

# An environment of another version is replaced.
ifeq ($(call suitable,.venv/bin/python),)
.PHONY: .venv/pyvenv.cfg
endif
.venv/pyvenv.cfg:
	"$(or $(call suitable,$(PYTHON)),$(error $(NO_PYTHON)))" -m venv --clear .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml
	.venv/bin/python -m pip install --editable '.[stack,dev]'
	touch $@

data/synthetic/textdet_test.json: | setup
	rm -f data/synthetic/textdet_train.json
	.venv/bin/dbnetpp synthesize data/synthetic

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

quick: setup
	.venv/bin/pytest -m 'not slow'

gpu-check: setup
	.venv/bin/python benchmarks/gpu_check.py
