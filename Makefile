PYTHON ?= python$(shell cat .python-version)
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: install repro test

install: .venv/installed

repro: install
	.venv/bin/dvc repro

test: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/pytest

.venv/installed: pyproject.toml constraints.txt
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --constraint constraints.txt --editable ".[all,dev]"
	.venv/bin/pip show --quiet gensim || PIP_CONSTRAINT=constraints.txt .venv/bin/python -m fenlei.install_gensim
	touch $@
