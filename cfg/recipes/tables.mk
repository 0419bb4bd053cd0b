# Tables 1 to 3 of Meng and Juang on this protocol: `make tables` writes tables/tables.md.
# Each cell is a folder named after its sizes, so a wider grid computes only the new cells:
#
#   make tables STATES="64 256" CO_LOCATED="0 6" MIXTURES=128 WINDOWS="101 301"

$(call needs,tchmm)

MIXTURES ?= 128 256 512 1024
WINDOWS ?= 101 151 201 251 301
STATES ?= 64 128 256 512 1024
CO_LOCATED ?= 0 2 4 6 8 10

$(if $(filter %1 %3 %5 %7 %9,$(CO_LOCATED)),$(error CO_LOCATED is 2K, the frames on both sides; give even numbers))

grid = $(foreach row,$2,$(foreach column,$3,tables/$1-$(row)-$(column)/cell.json))
CELLS := $(call grid,ivector,$(MIXTURES),$(WINDOWS)) \
	$(call grid,hmm,$(STATES),$(CO_LOCATED)) $(call grid,vq,$(STATES),$(CO_LOCATED))

# Part N of the name of the cell being made.
part = $(word $1,$(subst -, ,$(notdir $(@D))))

# Make would delete the models that pattern rules make on the way.
.SECONDARY:
.PHONY: tables
tables: tables/tables.md
	@cat $<

tables/tables.md: $(CELLS) $(call remember,tables/cells,$(CELLS))
	MakeTables $(CELLS) -o $@

tables/%/cell.json: tables/%/windows.h5 tables/%/scores.h5 lists/key.h5
	ComputeMetrics --scores $(@D)/scores.h5 --windows $< --key lists/key.h5 --bootstrap 0 --json -o $@

# Table 1: one extractor for each size of UBM, scored by cosine on windows of each length.

tables/ubm-%/world.h5: settings/tables/TrainWorld.yaml tchmm/feat.h5 lists/world.lst
	$(call trainer,TrainWorld --config $< --features tchmm/feat.h5 --list lists/world.lst --components $*)

tables/ubm-%/stats.h5: tables/ubm-%/world.h5 tchmm/feat.h5 lists/tv.lst
	$(call per_item,ComputeStats --features tchmm/feat.h5 --list lists/tv.lst --world $<)

tables/ubm-%/tv.h5: settings/tables/TotalVariability.yaml tables/ubm-%/stats.h5 lists/tv.lst
	$(call trainer,TotalVariability --config $< --stats $(@D)/stats.h5 --list lists/tv.lst --world $(@D)/world.h5)

tables/ubm-%/enrolled.h5: tables/ubm-%/tv.h5 tchmm/feat.h5 lists/enrol.lst
	$(call per_item,IvExtractor --features tchmm/feat.h5 --extractor $< --list lists/enrol.lst)

define ivector_row
tables/ivector-$1-%/windows.h5: settings/tables/WindowTest.yaml tables/ubm-$1/enrolled.h5 lists/pairs.h5
	$$(call per_item,WindowTest --config $$< --features tchmm/feat.h5 --trials lists/pairs.h5 \
		--world tables/ubm-$1/tv.h5 --models tables/ubm-$1/enrolled.h5 --window $$*)
endef
$(foreach size,$(MIXTURES),$(eval $(call ivector_row,$(size))))

# Tables 2 and 3: the tchmm system at other sizes, and stopped at the TC-VQ.

tables/%/world.h5: settings/tchmm/TrainTCHMM.yaml tchmm/feat.h5 lists/world.lst
	$(call trainer,TrainTCHMM --config $< --features tchmm/feat.h5 --list lists/world.lst \
		--model $(call part,1) --states $(call part,2) --context $(shell expr $(call part,3) / 2))

tables/%/models.h5: settings/tchmm/TrainTarget.yaml tables/%/world.h5 lists/enrol.lst
	$(call per_item,TrainTarget --config $< --features tchmm/feat.h5 --list lists/enrol.lst --world $(@D)/world.h5)

tables/%/windows.h5: settings/tchmm/WindowTest.yaml tables/%/models.h5 lists/pairs.h5
	$(call per_item,WindowTest --config $< --features tchmm/feat.h5 --trials lists/pairs.h5 \
		--world $(@D)/world.h5 --models $(@D)/models.h5)
