"""Find what stored pages say: passages, the index, ranking and the choice of facts."""
