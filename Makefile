# The chain of stages. A target runs after the one that it names, and starts from its model.
# comix decides what is stale, so repeating a target does nothing.

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help setup demo lint check test test-gpu data tagger pretrain-dkga pretrain-wsg phonetic-init intermediate \
        multitask finetune evaluate export serve compare sweep report dashboard bench results docs

PROFILE  ?=#             ## sample, cpu or paper; by default cpu with DATA, and otherwise sample
TASK     ?=#             ## translation (the default), summarization, classification, sentiment, ner, pos, lid, nli or qa
PAIR     ?=#             ## the languages, such as hi-en (the default) or mr-en, or a .yaml file that defines them
DIRECTION ?=#            ## of translation: to-mixed (the default) or to-english
CHAIN    ?= default#     ## steps, such as dkga:soft,wsg; none is plain fine-tuning, and linear has no transformer
BACKBONE ?=#             ## a hub name or folder, in place of the profile's
FROM     ?=#             ## a model to start from, evaluate, export or serve: a folder or a Hub name
OUT      ?= exported#    ## the folder to export to
DATA     ?=#             ## the task's data: a catalogue name, a folder, a file or hf:NAME
PARALLEL ?=#             ## parallel text to pretrain on: names or paths, with commas
UNLABELLED ?=#           ## messages without labels, for a classifier to learn from too
MIRROR   ?=#             ## a folder to copy public data from, instead of downloading
SEED     ?= 1#           ## for weights, batches and noise
CHAINS   ?= default#     ## for compare: chains with spaces between, as in "none dkga dkga,wsg"
SEEDS    ?=#             ## for compare and sweep: such as "1 2 3", in place of SEED
GRID     ?=#             ## for sweep: such as "model.lr=5e-5,1e-4 data.batch_tokens=400,800"
DEVICES  ?=#             ## how many GPUs, or else CPU processes, share the training
ARGS     ?=#             ## any other option, such as --model.lr=1e-4
PYTHON   ?= python3#     ## the Python that makes .venv, 3.11 or later

# Values reach comix through the environment, so neither make nor the shell runs their text.
OPTIONS := PROFILE TASK PAIR DIRECTION CHAIN BACKBONE FROM OUT DATA PARALLEL MIRROR SEED DEVICES ARGS PYTHON \
           CHAINS SEEDS GRID UNLABELLED
$(foreach name,$(OPTIONS),$(eval override $(name) := $$(value $(name))))
export $(OPTIONS)

# make takes any NAME=VALUE, so data=my.csv would train on the sample. Libraries' settings may pass.
PASSED := $(OPTIONS) BIN COMIX_% WANDB_% HF_% CUDA_% NCCL_% GLOO_% MASTER_% OMP_% MKL_% TORCH% PYTORCH_% \
          PYTHON% PIP_% STANZA_% TOKENIZERS_% TRANSFORMERS_% TMPDIR %_proxy %_PROXY
TYPED  := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
ifeq ($(MAKELEVEL),0)
$(foreach name,$(filter-out $(PASSED),$(TYPED)),$(error unknown variable $(name). Variables are in \
  capitals: $(OPTIONS). Set any other in the environment, before the word make))
endif

BIN   := .venv/bin
COMIX := COMIX_ARGS="$$ARGS" $(BIN)/comix
STORE := $${MIRROR:+"--mirror=$$MIRROR"}
SETS  := $${PROFILE:+"--profile=$$PROFILE"} $${PAIR:+"--pair=$$PAIR"} $${TASK:+"--task=$$TASK"} \
         $${DATA:+"--data=$$DATA"} $${PARALLEL:+"--parallel=$$PARALLEL"}
JOB   := $(SETS) $(STORE) --seed="$$SEED" $${DEVICES:+"--devices=$$DEVICES"} \
         $${DIRECTION:+"--direction=$$DIRECTION"} $${BACKBONE:+"--backbone=$$BACKBONE"} $${FROM:+"--from=$$FROM"} \
         $${UNLABELLED:+"--unlabelled=$$UNLABELLED"}

# A target that you name runs the chain as far as its stage, in one process. The targets before it
# then start nothing, and only set the order. A stage that you name is always made, even if the
# default chain lacks it, and runs/made.yaml passes it on to later targets.
stage.pretrain-dkga := dkga
stage.pretrain-wsg  := wsg
stage.phonetic-init := phonetic
stage.intermediate  := intermediate
stage.multitask     := multitask
stage.finetune      := finetune
stage.demo          := finetune
NAMED = $(foreach goal,$(MAKECMDGOALS),$(if $(stage.$(goal)),$(goal)))
run   = @$(if $(filter $@,$(NAMED)),$(COMIX) chain "$$CHAIN" $(JOB) --until=$(stage.$@) \
          $(if $(filter $@,$(lastword $(NAMED))),,--not-last),:)

pretrain-dkga: setup ## guided-attention pretraining on parallel text
	$(run)

pretrain-wsg: pretrain-dkga ## weakly supervised generation of mixed text
	$(run)

phonetic-init: pretrain-wsg ## add the phonetic channel (for generation, after fine-tuning on text)
	$(run)

intermediate: setup ## bilingual training on NLI, QA or sentiment, for an encoder TASK
	$(run)

multitask: setup ## the same on several tasks at once, or with masked language modelling
	$(run)

finetune: phonetic-init ## the whole chain, ending with fine-tuning for TASK
	$(run)

demo: setup ## set up, run the chain on the sample, print scores and translations
	$(run)

evaluate: setup ## score FROM (default: the latest model) on DATA (default: its own test part)
	@$(COMIX) evaluate "$${FROM:-runs/latest}" "$${DATA:---own-test}" $(STORE)

export: .venv/.export ## write a small, quick form of FROM (default: the latest model) to OUT
	@$(COMIX) export "$${FROM:-runs/latest}" "$$OUT" $${DATA:+"--data=$$DATA"} $(STORE)

serve: .venv/.export .venv/.serve ## answer predictions of FROM over HTTP, on this machine
	@exec env $(COMIX) serve "$${FROM:-runs/latest}"

compare: setup ## run CHAINS with SEEDS, and show what each gains over plain fine-tuning
	@$(COMIX) compare "$$CHAINS" $(JOB) $${SEEDS:+"--seeds=$$SEEDS"}

sweep: setup ## try GRID on CHAIN and rank by validation; ARGS=--export prints a W&B sweep
	@$(COMIX) sweep "$$CHAIN" --grid="$$GRID" $(JOB) $${SEEDS:+"--seeds=$$SEEDS"}

report: setup ## write runs/report.html, about FROM or else all runs on the latest one's data
	@$(COMIX) report $${FROM:+"$$FROM"} $(STORE)

dashboard: setup ## make the W&B workspace
	@$(COMIX) dashboard

data: setup ## fetch and check the profile's public data
	@$(COMIX) data $(SETS) $(STORE)

tagger: setup ## train POS taggers for PAIR, to use in place of Stanza's stock ones
	@$(COMIX) tagger $${PAIR:+"--pair=$$PAIR"} --seed="$$SEED" $(STORE)

bench: .venv/.dev ## time training and predicting beside transformers; about an hour
	@COMIX_ARGS="$$ARGS" $(BIN)/python -m benchmarks.speed $(STORE)

results: .venv/.dev ## renew the docs' tables from results/, and list the rows to run again
	@$(BIN)/python -m benchmarks.results

docs: .venv/.dev ## write the reference from the code, and build the manual as a site in site/
	@$(BIN)/python -m docs.generate
	@$(BIN)/mkdocs build --strict --quiet

lint: .venv/.dev ## linter, type checker and import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

PYTEST := $(BIN)/pytest -q --numprocesses=2 --dist=worksteal

check: lint ## those and the quick tests; about two minutes
	$(PYTEST) -m "not slow"

test: lint ## those and all tests; about ten minutes
	$(PYTEST)

test-gpu: .venv/.dev ## the tests that need a CUDA GPU, and the benchmark with random weights; no download
	@$(BIN)/python -c 'import sys, torch; torch.cuda.is_available() or sys.exit("torch finds no CUDA GPU")'
	$(BIN)/pytest -q -m gpu
	@COMIX_ARGS="$$ARGS" $(BIN)/python -m benchmarks.speed --random-weights --steps=20

setup: .venv/.installed ## make .venv and install comix into it
	@:

# Linux's default torch brings several gigabytes of CUDA. Without a GPU, look for the CPU build
# where pip already looks, then at PyTorch's own index, and only then take the default.
TORCH := torch==2.13.0
RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PIP   := $(BIN)/python -m pip install --quiet --quiet --disable-pip-version-check

.venv/.installed: requirements.txt pyproject.toml
	@$(BIN)/python -c '$(RECENT)' 2>/dev/null || { \
	  "$$PYTHON" -c '$(RECENT)' || { \
	    echo "comix-pl needs Python 3.11 or later; name one, as in PYTHON=python3.12" >&2; exit 1; }; \
	  "$$PYTHON" -m venv --clear .venv; }
	@echo "setting up .venv; the first time takes a few minutes" >&2
	@test "$$(uname)" != Linux || nvidia-smi >/dev/null 2>&1 \
	  || $(BIN)/python -m pip show --quiet torch 2>/dev/null \
	  || $(PIP) '$(TORCH)+cpu' 2>/dev/null \
	  || $(PIP) '$(TORCH)' --retries 1 --index-url https://download.pytorch.org/whl/cpu \
	  || echo "found no CPU build of torch; taking the default one" >&2
	@$(PIP) '$(TORCH)' --editable . >&2
	@touch $@

.venv/.dev .venv/.export .venv/.serve: .venv/.%: .venv/.installed
	@$(PIP) --editable '.[$*]' >&2
	@touch $@

help: ## list targets and variables
	@echo Targets:
	@awk -F ':.*## ' '/^[a-z-]+:.*## /{printf "  %-14s %s\n", $$1, $$2}' Makefile
	@echo Variables:
	@awk -F ' *[?]= *|# +## ' '/^[A-Z]+ +[?]=/{printf "  %-18s %s\n", $$1 "=" $$2, $$3}' Makefile
