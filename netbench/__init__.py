"""Link models, the virtual network, headless clients, metrics and benchmarks."""
