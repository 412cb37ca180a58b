"""The safe learner: a policy that harms no group with a stated confidence, or No Solution Found."""
