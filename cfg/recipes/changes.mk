# Changes of speaker: how soon ava locks when an impostor takes over, and how often it locks the owner out.
# `make changes` writes changes/metrics.json and changes/report.html.

$(call needs,ava)

SPLICED := changes/spliced
TRUTH := --scores changes/windows.h5 --truth $(SPLICED)/truth.rttm --thresholds ava/thresholds.txt

.PHONY: changes
changes: changes/metrics.json changes/report.html
	@ComputeMetrics --config settings/changes/ComputeMetrics.yaml $(TRUTH)

$(SPLICED)/truth.rttm: settings/changes/SpliceSpeakers.yaml lists/audio.lst $(TOP)/lists/audio.state lists/key.h5
	rm -rf $(SPLICED)
	SpliceSpeakers --config $< --protocol lists -o $(SPLICED)

changes/raw.h5: settings/ava/ExtractFeat.yaml $(SPLICED)/truth.rttm
	$(call per_item,ExtractFeat --config $< --audio $(SPLICED)/audio.lst)

changes/speech.h5: settings/ava/EnergyDetector.yaml changes/raw.h5
	$(call per_item,EnergyDetector --config $< --features changes/raw.h5)

changes/feat.h5: settings/ava/NormFeat.yaml changes/raw.h5 changes/speech.h5
	$(call per_item,NormFeat --config $< --features changes/raw.h5 --labels changes/speech.h5)

changes/windows.h5: settings/ava/WindowTest.yaml changes/feat.h5 $(AVA) ava/models.h5
	$(call ava_windows,changes/feat.h5,$(SPLICED)/trials.lst)

changes/metrics.json: settings/changes/ComputeMetrics.yaml changes/windows.h5 ava/thresholds.txt
	ComputeMetrics --config $< $(TRUTH) --json -o $@

changes/report.html: settings/changes/MakeReport.yaml changes/windows.h5 ava/thresholds.txt
	MakeReport --config $< $(TRUTH) -o $@ > /dev/null
