"""From a saved reply to its findings, each with its owner. Nothing here calls a model."""
