package acp

import "github.com/reeve-runtime/reeve/actors/record"

// Features are all that the protocol can carry. Which of them an agent has shows only once it runs.
var Features = []record.Feature{
	record.FeatureEffort, record.FeatureImages, record.FeaturePDFs, record.FeatureModels, record.FeatureCompact, record.FeatureCost, record.FeatureImport,
}
