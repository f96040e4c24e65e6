PYTHON ?= python3
BEAM_HEDGE_DATA ?= ../shared/data
BIN := .venv/bin
DATA := $(BEAM_HEDGE_DATA)
export BEAM_HEDGE_DATA

.PHONY: demo test lint bench models cue-models linker parser experiments schemas lock

# The last step compiles the tagger's loops, so that the first large run doesn't have to.
.venv/installed: pyproject.toml setup.py requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.lock -e .
	$(BIN)/python -c "import beam_hedge; beam_hedge.Annotator().annotate('It may rain. ' * 80000)"
	touch $@

demo: .venv/installed
	$(BIN)/beam-hedge annotate --runner DirectRunner --domain_field domain --keep_fields domain,title --output out/demo --retag
	$(BIN)/beam-hedge query out/demo "SELECT doc_id, cue_text, cue_type, event_text FROM links WHERE doc_id LIKE 'news%'"
	$(BIN)/beam-hedge report out/demo

test: .venv/installed
	$(BIN)/python -m pytest -q -n 2 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed
	$(BIN)/python -m benchmarks.speed --data $(DATA)

models: parser cue-models linker

# Needs en_core_web_sm, as its teacher.
parser: .venv/installed
	$(BIN)/beam-hedge train_parser --treebank $(DATA)/treebanks/craft_train.conllu.xz \
		--test $(DATA)/treebanks/craft_test.conllu.xz --teacher en_core_web_sm \
		--other_treebank $(DATA)/treebanks/ewt_train.conllu.xz --corpus $(DATA)/szeged \
		--output models/parser --word_classes models/word_classes.tsv

cue-models: .venv/installed
	$(BIN)/beam-hedge train --corpus $(DATA)/szeged --score_documents $(DATA)/szeged/test_documents.txt --output models/crf
	mkdir -p build && echo wiki_eval > build/held_out.txt
	$(BIN)/beam-hedge train --corpus $(DATA)/conll2010/wiki_*.xml --exclude_documents build/held_out.txt \
		--learner maxent --favour_sentences --l2 2 --least_count 2 --output models/weasel

linker: .venv/installed
	$(BIN)/beam-hedge train_linker --corpus $(DATA)/bionlp/*.tar.gz --split train --output models/linker.json

experiments: .venv/installed
	$(BIN)/beam-hedge experiments --output build/experiments
	cp build/experiments/results.jsonl build/experiments/*.png docs/results/
	sed -i.old '/^## Tables$$/q' docs/experiments.md && rm docs/experiments.md.old
	(echo; cat build/experiments/tables.md) >> docs/experiments.md

schemas: .venv/installed
	$(BIN)/python -m beam_hedge._explore.schema_files

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate pyproject.toml -o requirements.lock
