# The front end that the systems share: cepstra, speech labels, and normalised features.

RAW := $(FEATURES)/features/raw.h5
FEAT := $(FEATURES)/features/feat.h5

features/raw.h5: settings/features/ExtractFeat.yaml lists/audio.lst lists/audio.state
	$(call per_item,ExtractFeat --config $< --audio lists/audio.lst)

features/speech.h5: settings/features/EnergyDetector.yaml features/raw.h5
	$(call per_item,EnergyDetector --config $< --features features/raw.h5)

features/feat.h5: settings/features/NormFeat.yaml features/raw.h5 features/speech.h5
	$(call per_item,NormFeat --config $< --features features/raw.h5 --labels features/speech.h5)
