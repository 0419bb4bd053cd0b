# The front end that the systems share: cepstra, speech labels, and normalised features.

RAW := $(FEATURES)/features/raw.h5
FEAT := $(FEATURES)/features/feat.h5

features/raw.h5: settings/features/ExtractFeat.yaml lists/audio.lst lists/audio.state
	$(call per_item,ExtractFeat --config $< --audio lists/audio.lst)

features/speech.h5: settings/features/EnergyDetector.yaml features/raw.h5
	$(call per_item,EnergyDetector --config $< --features features/raw.h5)

# Where the protocol pairs the sides of calls, the frames in which both speak are left out.
SPEECH := features/$(if $(wildcard lists/sides.lst),alone,speech).h5
SPEECH_STATE := $(if $(filter .,$(FEATURES)),$(call remember,features/speech.state,$(SPEECH)))
BOTH_SIDES := features/speech.h5 $(if $(wildcard lists/other_sides.lst),features/other_speech.h5)

features/alone.h5: settings/features/LabelFusion.yaml $(BOTH_SIDES) lists/sides.lst
	$(call per_item,LabelFusion --config $< --labels $(BOTH_SIDES) --pairs lists/sides.lst)

# The sides that no list names are analysed only as far as their labels.
features/other_raw.h5: settings/features/ExtractFeat.yaml lists/other_sides.lst lists/audio.state
	$(call per_item,ExtractFeat --config $< --audio lists/other_sides.lst)

features/other_speech.h5: settings/features/EnergyDetector.yaml features/other_raw.h5
	$(call per_item,EnergyDetector --config $< --features features/other_raw.h5)

features/feat.h5: settings/features/NormFeat.yaml features/raw.h5 $(SPEECH) $(SPEECH_STATE)
	$(call per_item,NormFeat --config $< --features features/raw.h5 --labels $(SPEECH))
