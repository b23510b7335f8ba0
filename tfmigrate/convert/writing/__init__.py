"""Turn a plan into source text, keeping every byte that needs no change."""
