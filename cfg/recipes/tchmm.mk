# The TC-HMM of Meng and Juang, with the paper's settings.

$(call needs,features)

TCHMM := $(WORLDS)/tchmm/world.h5

tchmm/feat.h5: settings/tchmm/NormFeat.yaml $(RAW)
	$(call per_item,NormFeat --config $< --features $(RAW))

tchmm/world.h5: settings/tchmm/TrainTCHMM.yaml tchmm/feat.h5 lists/world.lst
	$(call trainer,TrainTCHMM --config $< --features tchmm/feat.h5 --list lists/world.lst)

tchmm/models.h5: settings/tchmm/TrainTarget.yaml tchmm/feat.h5 $(TCHMM) lists/enrol.lst
	$(call per_item,TrainTarget --config $< --features tchmm/feat.h5 --list lists/enrol.lst --world $(TCHMM))

tchmm/windows.h5: settings/tchmm/WindowTest.yaml tchmm/feat.h5 $(TCHMM) tchmm/models.h5 lists/pairs.h5
	$(call per_item,WindowTest --config $< --features tchmm/feat.h5 --trials lists/pairs.h5 --world $(TCHMM) \
		--models tchmm/models.h5)

tchmm/metrics.json: tchmm/windows.h5
