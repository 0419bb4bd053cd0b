# Active voice authentication: the causal system that Enrol and Authenticate run, scored offline.
#
#   make bundle    ava/bundle.h5, for Enrol
#   make rates     the false-accept and miss rates that Enrol's thresholds give on this protocol

# With ENCODER_FROM, the encoder and the held-out speakers are the lender's, and the mixtures get the whole background.
LENDER := $(wildcard $(TOP)/borrowed/encoder)
LABELLED := $(if $(LENDER),$(LENDER)/)ava
AVA_LIST := $(if $(LENDER),lists,ava)/world.lst

AVA := $(WORLDS)/ava/world.h5
AT_THRESHOLDS := --scores ava/windows.h5 --key lists/key.h5 --thresholds ava/thresholds.txt

.PHONY: bundle rates
bundle: ava/bundle.h5
rates: ava/rates.json
	@ComputeMetrics $(AT_THRESHOLDS)

ava/world.lst: settings/ava/SplitSpeakers.yaml lists/world.lst
	SplitSpeakers --config $< --list lists/world.lst --held-out ava/impostors.lst -o $@

ava/raw.h5: settings/ava/ExtractFeat.yaml lists/audio.lst $(TOP)/lists/audio.state
	$(call per_item,ExtractFeat --config $< --audio lists/audio.lst)

ava/speech.h5: settings/ava/EnergyDetector.yaml ava/raw.h5
	$(call per_item,EnergyDetector --config $< --features ava/raw.h5)

ava/feat.h5: settings/ava/NormFeat.yaml ava/raw.h5 ava/speech.h5
	$(call per_item,NormFeat --config $< --features ava/raw.h5 --labels ava/speech.h5)

ava/encoder.h5: settings/ava/TrainEncoder.yaml ava/feat.h5 ava/world.lst
	$(RUN) TrainEncoder --config $< --features ava/feat.h5 --list ava/world.lst -o $@

ava/world.h5: settings/ava/TrainEnsemble.yaml ava/feat.h5 $(AVA_LIST) $(LABELLED)/encoder.h5
	$(RUN) TrainEnsemble --config $< --features ava/feat.h5 --list $(AVA_LIST) --encoder $(LABELLED)/encoder.h5 -o $@

ava/bundle.h5: settings/ava/MakeBundle.yaml settings/ava/WindowTest.yaml $(AVA) $(LABELLED)/feat.h5 \
		$(LABELLED)/world.lst
	MakeBundle --config $< --world $(AVA) --features $(LABELLED)/feat.h5 --list $(LABELLED)/impostors.lst \
		--windows settings/ava/WindowTest.yaml -o $@

ava/models.h5: settings/ava/TrainTarget.yaml ava/feat.h5 $(AVA) lists/enrol.lst
	$(call per_item,TrainTarget --config $< --features ava/feat.h5 --list lists/enrol.lst --world $(AVA))

# $(call ava_windows,FEATURES,TRIALS), in a rule whose first prerequisite is WindowTest's settings.
ava_windows = $(call per_item,WindowTest --config $< --features $1 --trials $2 --world $(AVA) --models ava/models.h5)

ava/windows.h5: settings/ava/WindowTest.yaml ava/feat.h5 $(AVA) ava/models.h5 lists/pairs.h5
	$(call ava_windows,ava/feat.h5,lists/pairs.h5)

ava/thresholds.txt: settings/ava/SetThresholds.yaml ava/bundle.h5 ava/feat.h5 lists/enrol.lst
	$(RUN) SetThresholds --config $< --world ava/bundle.h5 --features ava/feat.h5 --list lists/enrol.lst -o $@

ava/rates.json: ava/windows.h5 ava/thresholds.txt lists/key.h5
	ComputeMetrics $(AT_THRESHOLDS) --json -o $@

ava/metrics.json: ava/windows.h5
evaluate: ava/bundle.h5
