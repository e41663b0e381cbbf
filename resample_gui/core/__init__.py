"""Tables, models and resampling. Nothing here uses Qt or touches a file."""
