"""How sure a statistic is: samples, the schemes that resample them, and intervals."""
