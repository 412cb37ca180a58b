"""The safe learner and the bandits in words, tables and charts."""
