# SPLIT=gender: each part is a working folder of its own on the shared features, and their scores are merged.

ifneq ($(wildcard lists/audio.lst),)
$(call needs,features)
endif

.PHONY: $(PARTS)
nested: $(PARTS)

$(PARTS): $(FEAT)
	+@$(MAKE) -C $@ -f recipes/main.mk nested && $(MAKE) -C $@ -f recipes/main.mk evaluate

merge = MergeScores $(filter-out $<,$^) --trials $< -o $@
WINDOWED := $(foreach name,$(SYSTEMS),$(if $(wildcard $(firstword $(PARTS))/$(name)/windows.h5),$(name)))

$(SYSTEMS:%=%/scores.h5): %: lists/pairs.h5 $(addsuffix /%,$(PARTS))
	$(merge)

$(WINDOWED:%=%/windows.h5): %: lists/pairs.h5 $(addsuffix /%,$(PARTS))
	$(merge)

$(foreach name,$(WINDOWED),$(eval $(name)/metrics.json: $(name)/windows.h5))
