"""The linear model that every classifier and tagger is measured against, and blended with."""
