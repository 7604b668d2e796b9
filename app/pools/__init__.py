"""From an upload to a pool that a learner can choose from."""
