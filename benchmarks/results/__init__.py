"""The figures of the docs, each from a JSON file in results/ that its own command wrote."""
