
# `make` ends with WORK/SYSTEM/submission.txt: every trial of lists/original/, in its order and under its own ids.
.DEFAULT_GOAL := submission
.PHONY: submission

submission: evaluate
	@for system in $(SYSTEMS); do \
		ConvertFile "$$WORK/$$system/scores.txt" --config submission.yaml -o "$$WORK/$$system/submission.txt" || exit; \
	done
