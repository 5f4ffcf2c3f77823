"""Network emulation: delay, loss, rate limits, traces, a proxy and junk traffic."""
