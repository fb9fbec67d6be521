"""The bases of the stages' DataModules."""
