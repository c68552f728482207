"""The app's rounds of the speed benchmark, which finds them as entry points."""
