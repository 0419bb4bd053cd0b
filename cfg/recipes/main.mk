# What every system shares. This runs inside a working folder, where PrepareWork has laid out lists/, plan.mk and
# settings/STAGE/Tool.yaml. A rule's first prerequisite is its settings, so `$<` is its --config.

include plan.mk

MAKEFLAGS += --no-builtin-rules
unexport DATA WORK CFG SETTINGS FEATURES_FROM WORLD_FROM ENCODER_FROM
.DELETE_ON_ERROR:
.PHONY: evaluate scores nested

# A heavy step, whole or in SHARDS parts: $(call per_item,COMMAND) and $(call trainer,COMMAND), without the -o.
per_item = $(call heavy,per_item,$(strip $1))
trainer = $(call heavy,trainer,$(strip $1))
heavy = $(if $(filter-out 1,$(SHARDS)),$(in_shards),$(RUN) $2 -o $@)
in_shards = +@$(MAKE) -f /dev/null --eval 'include shards.mk' $1 OUTPUT=$@ INPUTS='$^' COMMAND='$(subst ','\'',$2)'
$(if $(SHARDS),$(if $(shell expr '$(SHARDS)' : '[1-9][0-9]*$$' | grep -x 0),$(error SHARDS is $(SHARDS); give 1 or more)))

# $(call needs,NAME ...) includes each of those recipes, once.
needs = $(foreach name,$1,$(if $(filter $(name),$(INCLUDED)),,$(eval INCLUDED += $(name))$(eval include $(name).mk)))

# $(call remember,FILE,TEXT) is a prerequisite that is new whenever the text is.
remember = $(shell mkdir -p $(dir $1); echo '$2' | cmp -s - $1 || echo '$2' > $1)$1

# What runs in the working folders inside this one, dev/ and split/*/. A run of make of its own does this first, so
# that their results count here as plain files.
nested: ; @:

RECIPES := $(sort $(filter-out main shards split features norm backend,$(basename $(notdir $(wildcard recipes/*.mk)))))
VECTORS := $(wildcard lists/vectors*)
VECTORS_STATE := $(TOP)/lists/embeddings.state

# A recipe that declares a target of its own name, such as `compare`, is no system.
SYSTEM_NAMES := $(filter-out $(shell sed -n 's/^\.PHONY://p' recipes/*.mk),$(RECIPES))
UNKNOWN := $(filter-out $(SYSTEM_NAMES),$(SYSTEMS) $(MEMBERS))
$(if $(UNKNOWN),$(error There is no system called $(UNKNOWN); choose from $(SYSTEM_NAMES)))
$(if $(SYSTEMS),,$(error SYSTEMS is empty; choose from $(SYSTEM_NAMES)))

ifdef PARTS
include split.mk
else
# A goal brings in the recipe that declares it, or that it is named after: `tables`, `bundle`, `ivector/tv.h5`.
recipe_of = $(filter $(RECIPES),$(firstword $(subst /, ,$1)) \
	$(basename $(notdir $(shell grep -lE '^\.PHONY:.* $1( |$$)' recipes/*.mk))))
$(call needs,$(SYSTEMS) $(foreach goal,$(filter-out evaluate nested,$(MAKECMDGOALS)),$(call recipe_of,$(goal))))
$(foreach name,$(if $(filter-out none,$(NORM)),$(filter-out fusion $(NORMALISED),$(SYSTEMS))),$(warning NORM does not apply to $(name)))
endif

# Without labels in the trial list, a system stops at its scores.
UNLABELLED = $(if $(filter .,$(TOP)),echo "The trials have no labels. Their scores are in $$PWD: $(SYSTEMS:%=%/scores.txt)",:)
evaluate: $(SYSTEMS:%=%/scores.txt) $(if $(KEYED),$(SYSTEMS:%=%/metrics.json) report.html)
	@$(if $(KEYED),echo && cat results.txt && echo && echo "Report: $$PWD/report.html",$(UNLABELLED))

scores: $(SYSTEMS:%=%/scores.h5) ; @:

# WindowTest scores each whole recording in the same pass as its windows.
%/scores.h5: %/windows.h5
	ConvertFile $< -o $@

%/scores.txt: %/scores.h5
	ConvertFile $< -o $@

# A system that scores windows makes windows.h5 a prerequisite of its metrics.
%/metrics.json: settings/results/ComputeMetrics.yaml %/scores.h5 %/scores.txt lists/key.h5 $(wildcard lists/meta.tsv)
	ComputeMetrics --config $< --scores $*/scores.h5 $(patsubst %,--windows %,$(filter %/windows.h5,$^)) \
		--key lists/key.h5 --json -o $@

.PHONY: $(if $(wildcard results.txt),,report.html)
report.html: settings/results/MakeReport.yaml $(SYSTEMS:%=%/metrics.json) \
		$(call remember,lists/systems.state,$(SYSTEMS))
	MakeReport --config $< --key lists/key.h5 --scores $(SYSTEMS) -o $@ > results.txt

$(TOP)/borrowed/%:
	@test -e $@ || { echo "The working folder being reused has no $(notdir $(@D))/$(@F); make it there first." >&2; false; }

ifeq ($(wildcard lists/audio.lst),)
lists/audio.lst:
	@echo "The protocol has no audio.lst. Add one, or score embeddings with SYSTEMS=vectors." >&2; false
endif

ifneq ($(wildcard lists/no-dev.txt),)
lists/dev/%:
	@cat lists/no-dev.txt >&2; false
endif
