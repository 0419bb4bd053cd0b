"""Every key that ALIZE's users set. One config often serves several programs, so any program accepts them all."""

import difflib
import logging
from itertools import product

from tradewind.errors import InputError, count
from tradewind_tools.alize.config import Config

log = logging.getLogger("tradewind")

_SHARED = """
    featureServerMask vectSize frameLength labelSelectedFrames addDefaultLabel defaultLabel maxLLK bigEndian
    loadFeatureFileBigEndian loadMixtureFileBigEndian loadFeatureFileVectSize featureFilesPath mixtureFilesPath
    matrixFilesPath labelFilesPath labelFilesExtension inputWorldFilename sampleRate featureFlags
    saveFeatureFileSPro3DataKind numThread gender decisionThreshold decisionthreshold onUnusable
"""
_FRONT_END = """
    mode segmentalMode windowMode windowDuration cmsOnly varOnly warp writeAllFeatures inputFeatureFilename
    externalStatsFilename mixtureDistribCount nbTrainIt varianceFlooring varianceCeiling alpha thresholdMode
    labelOutputFrames saveLabelFileExtension winLength selectThreshold labelOneFilename labelTwoFilename labelFilename
    labelInputPath labelOutputPath initWithDelay SDCdeltaDelay SDCtimeAdvance SDCdeltaBlocks SDCkeepCepstra
"""
_MIXTURES = """
    initVarianceFlooring initVarianceCeiling finalVarianceFlooring finalVarianceCeiling baggedFrameProbability initRand
    use01 normalizeModel normalizeModelMeanOnly normalizeModelNbIt outputWorldFilename saveInitModel MAPAlgo meanAdapt
    varAdapt weightAdapt MAPRegFactorMean MAPRegFactorVar MAPRegFactorWeight MAPAlphaMean channelCompensation
    targetIdList topDistribsCount computeLLKWithTopDistribs segmentLLR windowLLR windowLLRSize windowLLRDec worldDecime
    ndxFilename outputFilename
"""
_FACTORS = """
    totalVariabilityNumber nbIt randomInitLaw minDivergence orthonormalizeT loadInitTotalVariabilityMatrix
    totalVariabilityMatrix initTotalVariabilityMatrix meanEstimate saveInitTotalVariabilityMatrix saveAllTVMatrices
    approximationMode vectorFilesExtension loadUbmWeightParam loadEigenDecompositionParam loadAccs nullOrderStatSpeaker
    firstOrderStatSpeaker nullOrderStatSession firstOrderStatSession computeStatMode eigenVoiceNumber orthonormalizeV
    loadInitEigenVoiceMatrix eigenVoiceMatrix initEigenVoiceMatrix saveAllEVMatrices eigenChannelMode
    eigenChannelNumber regulationFactor loadInitChannelMatrix eigenChannelMatrix initEigenChannelMatrix
    saveAllECMatrices loadInitDMatrix DMatrix initDMatrix saveInitD saveAllDMatrices saveSuperVector saveMixture cms
"""
_BACK_END = """
    ivNorm ivNormIterationNb ivNormEfrMode LDA ldaRank ldaMode ivNormLoadParam backgroundNdxFilename inputVectorFilename
    ldaMatrix ivNormEfrMatrixBaseName ivNormEfrMeanBaseName pldaEigenVoiceNumber pldaEigenChannelNumber pldaNbIt
    pldaLoadInitMatrices pldaEigenVoiceMatrix pldaEigenChannelMatrix pldaSigmaMatrix pldaMeanVec pldaMinDivMean
    pldaEigenVoiceMatrixInit pldaEigenChannelMatrixInit pldaSigmaMatrixInit pldaMeanVecInit scoring wccn pldaScoring
    iVectSize loadWccnMatrix loadMahalanobisMatrix load2covMatrix pldaLoadModel testVectorFilesPath wccnMatrix
    mahalanobisMatrix TwoCovFilename outputScoreFormat
"""
_SUPERVECTORS = """
    meanSv weightSv normSv inputFilename vectorFilesPath vsize nbEigenVectors gmm klgmm ndx channelMatrix project NAP
    vectorFilesExt napvectorFilesExt C targetPenalty inputBckList bckFilesPath modelFilesPath modelFilesExtension
"""
_SCORES = """
    normType meanMode percentH percentL impostorIDList testNistFile znormNistFile tnormNistFile ztnormNistFile
    outputFileBaseName threshold hardDecision inputFile outputFile trainTypeTest adaptationMode segTypeTest
    fusionMethod weights Nbest inputFileList format
"""
# ALIZE never acts on these, or they size its buffers, or they shape random draws that are ours anyway.
_HARMLESS = """
    verbose verboseLevel debug featureServerBufferSize featureServerMemAlloc featureServerMode nbMaxMixtureInMemory
    checkLLK computeLLK minLLK baggedFrameInitProbability baggedFrameProbabilityInit baggedMinimalLength
    baggedMaximalLength nbFrameToSelect nbTrainFinalIt fileInit lambda fileModel mixtureServer saveInitU saveInitV
    labelFilespath maxTargetLine maxIdNb maxSegNb maxScoreDistribNb svd
"""
_LOADED_AND_SAVED = """
    FeatureFileFormat FeatureFileExtension MixtureFileFormat MixtureFileExtension MatrixFormat MatrixFilesExtension
    VectorFilesPath VectorFilesExtension
"""

_OFF = ("false",)
#: key -> the programs whose result it would change (none: all), and the only values that are supported there.
_RESTRICTED = {
    "distribType": ((), ("GD",)),
    "kernelType": (("Svm",), ("0",)),
    "inputStreamList": (("TrainWorld",), ()),
    "weightStreamList": (("TrainWorld",), ()),
    "componentReduction": (("TrainWorld",), _OFF),
    "useIdForSelectedFrame": (("TrainTarget",), _OFF),
    "useModelData": (("TrainTarget",), _OFF),
    "initByClient": (("TrainTarget",), _OFF),
    "byLabelModel": (("ComputeTest",), _OFF),
    "histoMode": (("ComputeTest",), _OFF),
    "selectType": (("ComputeNorm",), ("noSelect",)),
} | {
    f"field{name}": (("ComputeNorm", "Scoring", "FusionScore"), (str(place),))
    for place, name in enumerate(("Gender", "Name", "Decision", "Seg", "LLR"))
}

KNOWN = frozenset(
    (_SHARED + _FRONT_END + _MIXTURES + _FACTORS + _BACK_END + _SUPERVECTORS + _SCORES + _HARMLESS).split()
).union(map("".join, product(("load", "save"), _LOADED_AND_SAVED.split())), _RESTRICTED)


def check_keys(program: str, config: Config) -> None:
    """Refuse what would change this program's result and is not supported, and warn once of unknown keys."""
    for key, (programs, supported) in _RESTRICTED.items():
        if key in config and (program in programs or not programs):
            if not supported:
                raise InputError(f"{key} is not supported, and ignoring it would change the result; remove it")
            config.choice(key, supported)
    if unknown := [_with_hint(key) for key in config.values if key not in KNOWN]:
        log.warning("warning: ignoring %s: %s", count(len(unknown), "unknown key"), ", ".join(unknown))


def _with_hint(key: str) -> str:
    spellings = {known.lower(): known for known in sorted(KNOWN, reverse=True)}
    close = difflib.get_close_matches(key.lower(), spellings, 1, 0.9)
    return f"{key} (did you mean {spellings[close[0]]}?)" if close else key
