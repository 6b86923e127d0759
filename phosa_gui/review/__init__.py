"""Going through a folder of results: the filmstrip, verdicts, and the saving of corrections."""
