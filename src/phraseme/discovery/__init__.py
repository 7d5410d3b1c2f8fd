"""The expressions of a whole corpus: counted, sampled, examined and ranked."""
