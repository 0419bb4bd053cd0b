# Wideband audio: make SETTINGS=cfg/16k.yaml
features:
  ExtractFeat:
    rate: 16000
    filters: 40
