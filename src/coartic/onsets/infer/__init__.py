"""Stage 4: lags, verdicts, and the checks that they rest on."""
