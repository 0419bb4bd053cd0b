# Evaluate speaker-recognition systems on a protocol, with the Tradewind tools on PATH.
#
#   make                           the systems below, on the lists in lists/
#   make SYSTEMS="gmm ivector"     other systems; each is a recipe in cfg/recipes with settings in cfg/settings
#   make SETTINGS=mine.yaml        override some settings
#   make FEATURES_FROM=../a/work   reuse another working folder's features; WORLD_FROM reuses its worlds
#   make -j8 SHARDS=8 RUN=srun     cut heavy steps into shards and spread them over a cluster
#
# Results go to WORK/SYSTEM/. Running again redoes only what a changed list or setting touches.

DATA ?= lists
WORK ?= work
CFG ?= cfg
SYSTEMS ?= gmm tchmm

# Paths reach commands through the environment, so any character in them stays text.
override DATA := $(value DATA)
override WORK := $(value WORK)
export DATA WORK CFG SYSTEMS FEATURES_FROM WORLD_FROM
MAKEFLAGS += --no-print-directory

.PHONY: evaluate prepare

# The recipes run inside WORK, where every name is a plain relative one.
in_work = cfg="$$(cd "$$CFG" && pwd)/recipes" && $(MAKE) -C "$$WORK" -I "$$cfg" -f "$$cfg/main.mk"

evaluate: prepare
	+@$(in_work) evaluate

prepare:
	@PrepareWork --protocol "$$DATA" --cfg "$$CFG" $(SETTINGS:%=--settings '%') -o "$$WORK" \
		$(if $(FEATURES_FROM),--features-from "$$FEATURES_FROM") $(if $(WORLD_FROM),--world-from "$$WORLD_FROM")
