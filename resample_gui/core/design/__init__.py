"""From predictors to a model matrix, with everything learnt from the rows that it is given."""
