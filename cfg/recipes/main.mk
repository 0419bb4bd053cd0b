# What every system shares. This runs inside a working folder, where PrepareWork has laid out lists/, plan.mk and
# settings/STAGE/Tool.yaml. A rule's first prerequisite is its settings, so `$<` is its --config.

include plan.mk

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: evaluate

# A heavy step, whole or in SHARDS parts: $(call per_item,COMMAND) and $(call trainer,COMMAND), without the -o.
per_item = $(RUN) $(strip $1) -o $@
trainer = $(RUN) $(strip $1) -o $@

# $(call needs,NAME ...) includes each of those recipes, once.
needs = $(foreach name,$1,$(if $(filter $(name),$(INCLUDED)),,$(eval INCLUDED += $(name))$(eval include $(name).mk)))

$(call needs,$(SYSTEMS))

# Without labels in the trial list, a system stops at its scores.
evaluate: $(SYSTEMS:%=%/scores.txt) $(if $(KEYED),$(SYSTEMS:%=%/metrics.json))

%/scores.txt: %/scores.h5
	ConvertFile $< -o $@

# A system that scores windows makes windows.h5 a prerequisite of its metrics.
%/metrics.json: settings/results/ComputeMetrics.yaml %/scores.txt lists/trials.lst
	ComputeMetrics --config $< --scores $*/scores.txt $(patsubst %,--windows %,$(filter %/windows.h5,$^)) \
		--key lists/trials.lst --json -o $@
